#include "run/sweep/manifest.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/json_writer.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "stats/content_hash.h"
#include "stats/reader.h"
#include "stats/writer.h"

#include <string.h>

enum { MAX_MANIFEST_BYTES = 64 << 20 };

Manifests manifests_open(void) {
    Manifests manifests = {.opened_at = clock_date(), .lock = PTHREAD_MUTEX_INITIALIZER};
    sh_new_strdup(manifests.file_hashes);
    return manifests;
}

void manifests_close(Manifests *manifests) {
    shfree(manifests->file_hashes);
}

uint64_t manifests_hash_of(Manifests *manifests, const char *path) {
    pthread_mutex_lock(&manifests->lock);
    if (shgeti(manifests->file_hashes, path) < 0)
        shput(manifests->file_hashes, path, file_hash(path));
    uint64_t hash = shget(manifests->file_hashes, path);
    pthread_mutex_unlock(&manifests->lock);
    return hash;
}

char *manifest_path(const char *stats_path) {
    return format_text("%.*s.receipt.json", (int)(strlen(stats_path) - strlen(STATS_SUFFIX)), stats_path);
}

static bool has_hash(const cJSON *item, uint64_t hash) {
    uint64_t stated = 0;
    return hash && hash_parse(cJSON_GetStringValue(item), &stated) && stated == hash;
}

bool manifest_holds(Manifests *manifests, const char *stats_path, uint64_t key) {
    char *path = manifest_path(stats_path);
    Bytes bytes = {0};
    cJSON *manifest = file_read(path, MAX_MANIFEST_BYTES, &bytes, &(Error){0}) ? cJSON_Parse((char *)bytes.data) : NULL;
    const cJSON *inputs = cJSON_GetObjectItemCaseSensitive(manifest, "inputs");
    bool holds = cJSON_IsObject(inputs) && has_hash(cJSON_GetObjectItemCaseSensitive(manifest, "key"), key) &&
                 has_hash(cJSON_GetObjectItemCaseSensitive(manifest, "stats"), stats_hash_file(stats_path));
    for (const cJSON *input = holds ? inputs->child : NULL; holds && input; input = input->next)
        holds = has_hash(input, manifests_hash_of(manifests, input->string));
    cJSON_Delete(manifest);
    free(bytes.data);
    free(path);
    return holds;
}

bool manifest_write(Manifests *manifests, const char *stats_path, uint64_t stats_hash, uint64_t key,
                    const char *const *inputs, size_t count, Error *error) {
    char *text = NULL;
    size_t length = 0;
    JsonWriter json = {.stream = open_text_stream(&text, &length), .indented = true};
    json_begin_object(&json, NULL);
    json_write_hash(&json, "key", key);
    json_write_hash(&json, "stats", stats_hash);
    json_begin_object(&json, "inputs");
    bool changed = false;
    for (size_t i = 0; i < count; i++) {
        json_write_hash(&json, inputs[i], manifests_hash_of(manifests, inputs[i]));
        changed |= file_changed_since(inputs[i], manifests->opened_at);
    }
    json_end_object(&json);
    json_end_object(&json);
    fclose(json.stream);
    char *path = manifest_path(stats_path);
    bool ok = changed || output_save(path, text, length, error);
    free(path);
    free(text);
    return ok;
}
