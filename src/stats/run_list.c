#include "stats/run_list.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/line_reader.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/text.h"
#include "stats/reader.h"

#include <string.h>

enum { MAX_DEPTH = 32, MAX_HEADER_BYTES = 1 << 20, MAX_INDEX_BYTES = 256 << 20, MAX_VARIED_SETTINGS = 256 };

// Traces have the same endings, and often share a folder with their stats.
static bool is_trace(const char *folder, const char *name) {
    char *path = path_join(folder, name);
    Error unused;
    Line line;
    LineReader *reader = line_reader_open(path, MAX_HEADER_BYTES, &unused);
    bool found = reader && line_reader_next(reader, &line, &unused) == LINE_READ &&
                 strstr(line.text, "\"vsmsim-trace\"") && !strstr(line.text, "\"vsmsim-stats\"");
    line_reader_close(reader);
    free(path);
    return found;
}

// False if the folder has no sweep's index.
static bool list_indexed_files(const char *folder, char ***names) {
    char *path = path_join(folder, "index.json");
    cJSON *index = run_index_read(path, &(Error){0});
    bool found = index;
    IndexedRun run;
    for (const cJSON *entry = found ? cJSON_GetObjectItemCaseSensitive(index, "runs")->child : NULL; entry;
         entry = entry->next)
        if (indexed_run_parse(entry, &run, &(Error){0}) && run.stats)
            arrput(*names, copy_text(run.stats));
    cJSON_Delete(index);
    free(path);
    return found;
}

bool stats_files_in(const char *folder, char ***names, Error *error) {
    *names = NULL;
    if (list_indexed_files(folder, names))
        return true;
    char **all = NULL;
    bool ok = folder_list(folder, MAX_DEPTH, &all, error);
    for (size_t i = 0; i < arrlenu(all); i++)
        if ((text_ends_with(all[i], ".jsonl") || text_ends_with(all[i], ".zst")) && !strcasestr(all[i], ".csv.") &&
            !is_trace(folder, all[i]))
            arrput(*names, copy_text(all[i]));
    texts_free(all);
    return ok;
}

static bool list_files(RunList *list, const char *folder, Error *error) {
    char **names = NULL;
    bool ok = stats_files_in(folder, &names, error);
    for (size_t i = 0; i < arrlenu(names); i++) {
        const char *ending = strstr(names[i], ".stats.");
        int length = (int)(ending ? (size_t)(ending - names[i]) : strlen(names[i]));
        arrput(list->runs, ((ListedRun){path_join(folder, names[i]), format_text("%.*s", length, names[i]), NULL}));
    }
    texts_free(names);
    return ok;
}

bool varied_names_add(const char ***names, const cJSON *settings) {
    for (const cJSON *setting = settings->child; setting; setting = setting->next) {
        size_t at = 0;
        while (at < arrlenu(*names) && strcmp((*names)[at], setting->string) != 0)
            at++;
        if (at == MAX_VARIED_SETTINGS)
            return false;
        if (at == arrlenu(*names))
            arrput(*names, setting->string);
    }
    return true;
}

bool indexed_run_parse(const cJSON *entry, IndexedRun *run, Error *error) {
    const char *stats = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(entry, "stats"));
    *run = (IndexedRun){.trace = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(entry, "trace")),
                        .stats = stats,
                        .settings = cJSON_GetObjectItemCaseSensitive(entry, "settings")};
    if (!run->trace || !cJSON_IsObject(run->settings))
        return fail_input(error, "each run needs `trace` and `settings`");
    if (stats && (stats[0] == '/' || text_starts_with(stats, "../") || strstr(stats, "/../")))
        return fail_input(error, "%s is not below the folder", stats);
    return true;
}

static bool add_indexed_run(RunList *list, const char *folder, const cJSON *entry, Error *error) {
    IndexedRun run;
    if (!indexed_run_parse(entry, &run, error))
        return false;
    if (!run.stats) {
        warning("a run of %s has no stats file and is left out", run.trace);
        return true;
    }
    if (!varied_names_add(&list->settings, run.settings))
        return fail_input(error, "more than %d varied settings", MAX_VARIED_SETTINGS);
    arrput(list->runs, ((ListedRun){path_join(folder, run.stats), copy_text(run.trace), run.settings}));
    return true;
}

cJSON *run_index_read(const char *path, Error *error) {
    Bytes bytes;
    if (!file_read(path, MAX_INDEX_BYTES, &bytes, error))
        return NULL;
    cJSON *index = cJSON_Parse((const char *)bytes.data);
    free(bytes.data);
    if (cJSON_IsArray(cJSON_GetObjectItemCaseSensitive(index, "runs")))
        return index;
    error_set(error, STATUS_BAD_INPUT, "%s: not a sweep's index: it has no array `runs`", path);
    cJSON_Delete(index);
    return NULL;
}

static bool read_index(RunList *list, const char *folder, const char *path, Error *error) {
    output_protect(path);
    list->index = run_index_read(path, error);
    if (!list->index)
        return false;
    for (const cJSON *run = cJSON_GetObjectItemCaseSensitive(list->index, "runs")->child; run; run = run->next)
        if (!add_indexed_run(list, folder, run, error))
            return fail_within(error, "%s", path);
    if (cJSON_IsFalse(cJSON_GetObjectItemCaseSensitive(list->index, "complete")))
        warning("%s lists only a part of its sweep", path);
    return true;
}

bool run_list_read(RunList *list, const char *folder, Error *error) {
    *list = (RunList){0};
    char *index = path_join(folder, "index.json");
    bool ok = path_exists(index) ? read_index(list, folder, index, error) : list_files(list, folder, error);
    free(index);
    return ok && (list->runs || fail_input(error, "%s holds no stats files", folder));
}

bool run_list_counters(const RunList *list, const CostModel *model, CounterSet *counters, Error *error) {
    for (size_t i = 0; i < arrlenu(list->runs); i++) {
        StatsReader *reader = stats_reader_open_timed(list->runs[i].path, model, error);
        if (!reader)
            return false;
        for (CounterId id = 0; id < COUNTER_COUNT; id++)
            counters->has[id] |= stats_reader_counters(reader)->has[id];
        counters->depth_hash |= stats_reader_counters(reader)->depth_hash;
        stats_reader_close(reader);
    }
    return true;
}

void run_list_free(RunList *list) {
    for (size_t i = 0; i < arrlenu(list->runs); i++) {
        free(list->runs[i].path);
        free(list->runs[i].trace);
    }
    arrfree(list->runs);
    arrfree(list->settings);
    cJSON_Delete(list->index);
}

char *setting_value_text(const cJSON *settings, const char *name) {
    const cJSON *value = cJSON_GetObjectItemCaseSensitive(settings, name);
    if (!value || cJSON_IsString(value))
        return copy_text(value ? value->valuestring : "");
    if (cJSON_IsNumber(value))
        return copy_text(number_text(value->valuedouble).text);
    char *printed = cJSON_PrintUnformatted(value);
    char *text = copy_text(printed ? printed : "");
    cJSON_free(printed);
    return text;
}
