#include "stats/content_hash.h"

#include "base/file.h"
#include "base/line_reader.h"

#include <cjson/cJSON.h>
#include <string.h>
#include <xxhash.h>

enum { MAX_LINE_BYTES = 64 << 20 };

uint64_t stats_hash_header(const char *line) {
    cJSON *header = cJSON_Parse(line);
    cJSON_DeleteItemFromObjectCaseSensitive(header, "device");
    char *rest = cJSON_PrintUnformatted(header);
    uint64_t hash = rest ? XXH3_64bits(rest, strlen(rest)) : 0;
    cJSON_free(rest);
    cJSON_Delete(header);
    return hash;
}

uint64_t stats_hash_line(uint64_t hash, const char *line, size_t length) {
    return XXH3_64bits_withSeed(line, length, hash);
}

uint64_t stats_hash_file(const char *path) {
    Error ignored;
    if (!path_is_regular_file(path)) // a pipe would keep the reader waiting
        return 0;
    LineReader *reader = line_reader_open(path, MAX_LINE_BYTES, &ignored);
    uint64_t hash = 0;
    LineStatus status = LINE_FAILED;
    for (Line line; reader && (status = line_reader_next(reader, &line, &ignored)) == LINE_READ;)
        hash = line.number == 1 ? stats_hash_header(line.text) : stats_hash_line(hash, line.text, line.length);
    line_reader_close(reader);
    return status == LINE_END ? hash : 0;
}
