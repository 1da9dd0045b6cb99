#include "run/sweep/receipt.h"

#include "base/file.h"
#include "base/json_writer.h"
#include "base/line_reader.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "stats/reader.h"
#include "stats/writer.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { MAX_RECEIPT_BYTES = 64 << 20, MAX_STATS_LINE_BYTES = 64 << 20 };

Receipts receipts_open(void) {
    Receipts receipts = {0};
    clock_gettime(CLOCK_REALTIME, &receipts.opened_at);
    sh_new_strdup(receipts.file_hashes);
    return receipts;
}

void receipts_close(Receipts *receipts) {
    shfree(receipts->file_hashes);
}

uint64_t hash_file(const char *path) {
    int descriptor = file_open_regular(path, &(Error){0});
    if (descriptor < 0)
        return 0;
    XXH3_state_t *state = XXH3_createState();
    XXH3_64bits_reset(state);
    char block[64 << 10];
    ssize_t length;
    while ((length = read(descriptor, block, sizeof block)) > 0)
        XXH3_64bits_update(state, block, (size_t)length);
    uint64_t hash = length == 0 ? XXH3_64bits_digest(state) : 0;
    XXH3_freeState(state);
    close(descriptor);
    return hash;
}

static uint64_t hash_header(const char *text) {
    cJSON *header = cJSON_Parse(text);
    cJSON_DeleteItemFromObjectCaseSensitive(header, "device");
    char *rest = cJSON_PrintUnformatted(header);
    uint64_t hash = rest ? XXH3_64bits(rest, strlen(rest)) : 0;
    cJSON_free(rest);
    cJSON_Delete(header);
    return hash;
}

uint64_t hash_stats(const char *path) {
    Error ignored;
    int descriptor = file_open_regular(path, &ignored); // a pipe would keep the reader waiting
    if (descriptor < 0)
        return 0;
    close(descriptor);
    LineReader *reader = line_reader_open(path, MAX_STATS_LINE_BYTES, &ignored);
    uint64_t hash = 0;
    LineStatus status = LINE_FAILED;
    for (Line line; reader && (status = line_reader_next(reader, &line, &ignored)) == LINE_READ;)
        hash = line.number == 1 ? hash_header(line.text) : XXH3_64bits_withSeed(line.text, line.length, hash);
    line_reader_close(reader);
    return status == LINE_END ? hash : 0;
}

uint64_t receipts_hash_of(Receipts *receipts, const char *path) {
    if (shgeti(receipts->file_hashes, path) < 0)
        shput(receipts->file_hashes, path, hash_file(path));
    return shget(receipts->file_hashes, path);
}

char *receipt_path(const char *stats_path) {
    return format_text("%.*s.receipt.json", (int)(strlen(stats_path) - strlen(STATS_SUFFIX)), stats_path);
}

static bool has_hash(const cJSON *item, uint64_t hash) {
    uint64_t stated = 0;
    return hash && hash_parse(cJSON_GetStringValue(item), &stated) && stated == hash;
}

bool receipt_holds(Receipts *receipts, const char *stats_path, uint64_t key) {
    char *path = receipt_path(stats_path);
    Bytes bytes = {0};
    cJSON *receipt = file_read(path, MAX_RECEIPT_BYTES, &bytes, &(Error){0}) ? cJSON_Parse((char *)bytes.data) : NULL;
    const cJSON *inputs = cJSON_GetObjectItemCaseSensitive(receipt, "inputs");
    bool holds = cJSON_IsObject(inputs) && has_hash(cJSON_GetObjectItemCaseSensitive(receipt, "key"), key) &&
                 has_hash(cJSON_GetObjectItemCaseSensitive(receipt, "stats"), hash_stats(stats_path));
    for (const cJSON *input = holds ? inputs->child : NULL; holds && input; input = input->next)
        holds = has_hash(input, receipts_hash_of(receipts, input->string));
    cJSON_Delete(receipt);
    free(bytes.data);
    free(path);
    return holds;
}

static bool changed_since(const char *path, struct timespec time) {
    struct stat status;
    return stat(path, &status) != 0 || status.st_ctim.tv_sec > time.tv_sec ||
           (status.st_ctim.tv_sec == time.tv_sec && status.st_ctim.tv_nsec > time.tv_nsec);
}

bool receipt_write(Receipts *receipts, const char *stats_path, uint64_t key, const char *const *inputs, size_t count,
                   Error *error) {
    char *text = NULL;
    size_t length = 0;
    JsonWriter json = {.stream = open_text_stream(&text, &length), .indented = true};
    json_begin_object(&json, NULL);
    json_write_hash(&json, "key", key);
    json_write_hash(&json, "stats", hash_stats(stats_path));
    json_begin_object(&json, "inputs");
    bool changed = false;
    for (size_t i = 0; i < count; i++) {
        json_write_hash(&json, inputs[i], receipts_hash_of(receipts, inputs[i]));
        changed |= changed_since(inputs[i], receipts->opened_at);
    }
    json_end_object(&json);
    json_end_object(&json);
    fclose(json.stream);
    char *path = receipt_path(stats_path);
    bool ok = changed || output_save(path, text, length, error);
    free(path);
    free(text);
    return ok;
}
