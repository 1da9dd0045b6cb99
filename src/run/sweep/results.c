#include "run/sweep/results.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/maths.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/text.h"
#include "run/sweep/grid.h"
#include "run/sweep/ranking.h"
#include "stats/content_hash.h"
#include "stats/reader.h"
#include "stats/run_list.h"

enum { INDEX_VERSION = 1 };

void sweep_run_free(SweepRun *run) {
    free(run->trace);
    free(run->stats);
    cJSON_Delete(run->settings);
}

void sweep_results_free(SweepResults *results) {
    for (size_t i = 0; i < arrlenu(results->runs); i++)
        sweep_run_free(&results->runs[i]);
    arrfree(results->runs);
    cJSON_Delete(results->baseline);
}

const char **sweep_results_varied(const SweepResults *results) {
    const char **names = NULL;
    for (size_t i = 0; i < arrlenu(results->runs) && varied_names_add(&names, results->runs[i].settings);)
        i++;
    return names;
}

bool sweep_run_starts_trace(const SweepResults *results, const SweepRun *run) {
    size_t count = results->configuration_count;
    return run == results->runs || run[-1].number / count != run->number / count;
}

static const cJSON *member(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static bool is_other_policy(const cJSON *settings, SettingId id) {
    const char *name = cJSON_GetStringValue(member(settings, setting_table[id].name));
    return name && strcasecmp(name, setting_table[id].initial) != 0;
}

static Concessions concessions_of(const cJSON *settings) {
    const SettingId biases[] = {SETTING_RESOLUTION_LOD_BIAS_DIRECTIONAL, SETTING_RESOLUTION_LOD_BIAS_DIRECTIONAL_MOVING,
                                SETTING_RESOLUTION_LOD_BIAS_LOCAL, SETTING_RESOLUTION_LOD_BIAS_LOCAL_MOVING};
    double sum = 0;
    for (size_t i = 0; i < COUNT_OF(biases); i++)
        sum += cJSON_GetNumberValue(member(settings, setting_table[biases[i]].name));
    double percentage = cJSON_GetNumberValue(member(settings, setting_table[SETTING_SCREEN_PERCENTAGE].name));
    return (Concessions){sum / 4 + exact_log2(100 / percentage),
                         is_other_policy(settings, SETTING_SIM_RESOLUTION_POLICY),
                         is_other_policy(settings, SETTING_SIM_LIGHT_POLICY)};
}

void sweep_run_adopt(SweepRun *run, const Summary *summary, const WrittenStats *written) {
    cJSON *header = cJSON_Parse(written->header);
    run->conceded = concessions_of(member(header, "settings"));
    cJSON_Delete(header);
    run->stats_hash = written->hash;
    run->summary = *summary;
    run->summary.set.has[COUNTER_TIME_SHADOW_MS] = false; // see sweep_results_add_time()
}

bool sweep_run_load(SweepRun *run, const char *folder, uint64_t warmup, Error *error) {
    char *path = path_join(folder, run->stats);
    uint64_t hash = stats_hash_file(path);
    // The indexes of release 0.1.0 hold the hash of the bytes.
    bool same = !run->stats_hash || run->stats_hash == hash || run->stats_hash == file_hash(path) ||
                fail_input(error, "%s was removed or replaced after its shard ended", path);
    run->stats_hash = hash;
    StatsReader *reader = same ? stats_reader_open(path, error) : NULL;
    if (reader)
        run->conceded = concessions_of(member(stats_reader_header(reader), "settings"));
    stats_reader_close(reader);
    bool ok = reader && stats_summarize(path, warmup, &run->summary, error) &&
              (run->summary.complete || fail_input(error, "%s is incomplete", path));
    if (!ok) {
        free(run->stats);
        run->stats = NULL;
    }
    free(path);
    return ok;
}

bool sweep_results_add_time(SweepResults *results, const char *folder, const CostModel *model, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && model->given && i < arrlenu(results->runs); i++) {
        SweepRun *run = &results->runs[i];
        char *path = run->stats ? path_join(folder, run->stats) : NULL;
        ok = !path || stats_summarize_timed(path, model, results->warmup, &run->summary, error);
        free(path);
    }
    return ok;
}

// Whether every run of the whole sweep has its stats.
static bool sweep_results_complete(const SweepResults *results) {
    size_t complete = 0;
    for (size_t i = 0; i < arrlenu(results->runs); i++)
        complete += results->runs[i].stats != NULL;
    return complete == results->trace_count * results->configuration_count;
}

bool sweep_results_check(const SweepResults *results, Error *error) {
    size_t failed = 0;
    const Error *worst = NULL;
    for (size_t i = 0; i < arrlenu(results->runs); i++) {
        const Error *own = &results->runs[i].error;
        failed += own->status != STATUS_OK;
        if (own->status > (worst ? worst->status : STATUS_OK))
            worst = own;
    }
    if (worst)
        error_set(error, worst->status, "%zu of %zu runs failed: %s", failed, arrlenu(results->runs), worst->message);
    return !worst;
}

static void write_run(const SweepRun *run, JsonWriter *json) {
    json_begin_object(json, NULL);
    json_write_integer(json, "number", (int64_t)run->number);
    json_write_text(json, "trace", run->trace);
    configuration_write_json(run->settings, json, "settings");
    json_write_text(json, "stats", run->stats);
    if (run->stats) {
        json_write_hash(json, "stats_hash", run->stats_hash);
        json_begin_object(json, "summary");
        summary_write_members(&run->summary, json);
        json_end_object(json);
    } else {
        json_write_raw(json, "summary", "null");
    }
    if (run->error.status != STATUS_OK) {
        json_write_text(json, "error", run->error.message);
        json_write_integer(json, "status", run->error.status);
    }
    json_end_object(json);
}

void sweep_results_write(const SweepResults *results, JsonWriter *json) {
    json_begin_object(json, NULL);
    json_write_text(json, "format", SWEEP_FORMAT);
    json_write_integer(json, "version", INDEX_VERSION);
    json_write_hash(json, "id", results->id);
    json_write_integer(json, "traces", (int64_t)results->trace_count);
    json_write_integer(json, "configurations", (int64_t)results->configuration_count);
    json_write_integer(json, "warmup", (int64_t)results->warmup);
    json_write_bool(json, "complete", sweep_results_complete(results));
    if (results->baseline)
        configuration_write_json(results->baseline, json, "baseline");
    json_begin_array(json, "runs");
    for (size_t i = 0; i < arrlenu(results->runs); i++)
        write_run(&results->runs[i], json);
    json_end_array(json);
    Rank *ranks = rank_overall(results);
    ranks_write_json(ranks, json);
    arrfree(ranks);
    json_end_object(json);
}

bool sweep_results_save(const SweepResults *results, const char *folder, const char *name, Error *error) {
    char *text = NULL;
    size_t length = 0;
    JsonWriter json = {.stream = open_text_stream(&text, &length)};
    sweep_results_write(results, &json);
    fclose(json.stream);
    char *path = path_join(folder, name);
    bool ok = output_save(path, text, length, error);
    free(path);
    free(text);
    return ok;
}

static bool read_count(const cJSON *object, const char *key, double limit, uint64_t *count, Error *error) {
    double number = cJSON_GetNumberValue(member(object, key));
    if (!(number >= 0 && number <= limit))
        return fail_input(error, "`%s` must be a number from 0 to %.0f", key, limit);
    *count = (uint64_t)number;
    return true;
}

static bool read_run(SweepResults *results, const cJSON *entry, Error *error) {
    SweepRun run = {0};
    IndexedRun listed;
    double last = (double)(results->trace_count * results->configuration_count) - 1;
    if (!indexed_run_parse(entry, &listed, error) || !read_count(entry, "number", last, &run.number, error))
        return false;
    run.trace = copy_text(listed.trace);
    run.stats = listed.stats ? copy_text(listed.stats) : NULL;
    hash_parse(cJSON_GetStringValue(member(entry, "stats_hash")), &run.stats_hash);
    run.settings = cJSON_Duplicate(listed.settings, true);
    const char *message = cJSON_GetStringValue(member(entry, "error"));
    bool by_system = cJSON_GetNumberValue(member(entry, "status")) == STATUS_SYSTEM_FAILED;
    if (message)
        error_set(&run.error, by_system ? STATUS_SYSTEM_FAILED : STATUS_BAD_INPUT, "%s", message);
    arrput(results->runs, run);
    return true;
}

static bool read_index(SweepResults *results, const cJSON *index, Error *error) {
    if (!text_equal(cJSON_GetStringValue(member(index, "format")), SWEEP_FORMAT) ||
        cJSON_GetNumberValue(member(index, "version")) != INDEX_VERSION ||
        !hash_parse(cJSON_GetStringValue(member(index, "id")), &results->id))
        return fail_input(error, "not an index of format " SWEEP_FORMAT ", version %d", INDEX_VERSION);
    if (!read_count(index, "traces", MAX_SWEEP_RUNS, &results->trace_count, error) ||
        !read_count(index, "configurations", MAX_SWEEP_RUNS, &results->configuration_count, error) ||
        !read_count(index, "warmup", 1e15, &results->warmup, error))
        return false;
    if (results->trace_count * results->configuration_count > MAX_SWEEP_RUNS)
        return fail_input(error, "more runs than the limit of %d", MAX_SWEEP_RUNS);
    if (cJSON_IsObject(member(index, "baseline")))
        results->baseline = cJSON_Duplicate(member(index, "baseline"), true);
    for (const cJSON *entry = member(index, "runs")->child; entry; entry = entry->next)
        if (!read_run(results, entry, error))
            return false;
    return true;
}

bool sweep_results_read(SweepResults *results, const char *path, Error *error) {
    *results = (SweepResults){0};
    cJSON *index = run_index_read(path, error);
    bool ok = index && (read_index(results, index, error) || fail_within(error, "%s", path));
    cJSON_Delete(index);
    return ok;
}
