#include "run/sweep/shards.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/text.h"
#include "run/sweep/grid.h"
#include "run/sweep/manifest.h"
#include "stats/writer.h"

#include <string.h>

#define SHARD_PREFIX "shard-"

bool shard_parse(const char *text, Shard *shard, Error *error) {
    char *slash = NULL, *end = NULL;
    long index = strtol(text, &slash, 10);
    long count = *slash == '/' && slash > text ? strtol(slash + 1, &end, 10) : 0;
    if (count < 1 || count > MAX_SWEEP_RUNS || *end || index < 0 || index > count)
        return fail_input(error, "--shard takes I/N, with I from 1 to N and N up to %d, such as 2/8, not '%s'",
                          MAX_SWEEP_RUNS, text);
    *shard = (Shard){(size_t)(index ? index : count), (size_t)count};
    return true;
}

static bool list_shard_files(const char *folder, char ***paths, Error *error) {
    char **names = NULL;
    bool ok = folder_list(folder, 1, &names, error);
    *paths = NULL;
    for (size_t i = 0; i < arrlenu(names); i++)
        if (text_starts_with(names[i], SHARD_PREFIX) && text_ends_with(names[i], ".json"))
            arrput(*paths, path_join(folder, names[i]));
    texts_free(names);
    return ok;
}

// The place for run `number`, which is empty if its trace is NULL.
static SweepRun *place_of(SweepResults *results, size_t number) {
    size_t at = arrlenu(results->runs);
    while (at > 0 && results->runs[at - 1].number >= number)
        at--;
    if (at == arrlenu(results->runs) || results->runs[at].number != number)
        arrins(results->runs, at, (SweepRun){.number = number});
    return &results->runs[at];
}

static bool copy_file(const char *from, const char *to, Error *error) {
    Bytes bytes = {0};
    char *folder = path_beside(to, ".");
    bool ok = file_read(from, SIZE_MAX / 2, &bytes, error) && folder_create(folder, error) &&
              output_save(to, bytes.data, bytes.size, error);
    free(bytes.data);
    free(folder);
    return ok;
}

static bool copy_run(const SweepRun *run, const char *folder, const char *output, Error *error) {
    if (!text_ends_with(run->stats, STATS_SUFFIX))
        return fail_input(error, "%s is not a name that a sweep gives", run->stats);
    char *from = path_join(folder, run->stats), *to = path_join(output, run->stats);
    char *manifest_from = manifest_path(from), *manifest_to = manifest_path(to);
    bool ok =
        copy_file(from, to, error) && (!path_exists(manifest_from) || copy_file(manifest_from, manifest_to, error));
    free(from);
    free(to);
    free(manifest_from);
    free(manifest_to);
    return ok;
}

// Moves in the runs that `whole` lacks. One with stats beats one without.
static bool take_runs(SweepResults *whole, SweepResults *part, const char *folder, const char *output, Error *error) {
    for (size_t i = 0; i < arrlenu(part->runs); i++) {
        SweepRun *run = &part->runs[i], *place = place_of(whole, run->number);
        if (place->stats || (place->trace && !run->stats))
            continue;
        Error cause;
        if (run->stats && !sweep_run_load(run, folder, whole->warmup, &cause))
            warning("%s", cause.message);
        if (run->stats && strcmp(folder, output) != 0 && !copy_run(run, folder, output, error))
            return false;
        sweep_run_free(place);
        *place = *run;
        *run = (SweepRun){0};
    }
    return true;
}

// Lists that an earlier, different sweep left in the folder are passed over.
static bool gather_shards(SweepResults *whole, char *const *paths, const char *folder, const char *output,
                          Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < arrlenu(paths); i++) {
        SweepResults part;
        ok = sweep_results_read(&part, paths[i], error) &&
             (part.id != whole->id || take_runs(whole, &part, folder, output, error));
        sweep_results_free(&part);
    }
    return ok;
}

static SweepResults without_runs(const SweepResults *results) {
    SweepResults empty = *results;
    empty.runs = NULL;
    empty.baseline = cJSON_Duplicate(results->baseline, true);
    return empty;
}

// Changes whenever a shard saves its list.
static uint64_t state_of_shards(char *const *paths) {
    uint64_t state = 0;
    for (size_t i = 0; i < arrlenu(paths); i++)
        state += file_hash(paths[i]);
    return state;
}

// Shards end at any time, and locks are not to be trusted on a shared file system. So whoever saves the index looks
// again afterwards, and repeats if a list has changed: the last index to be saved is then whole.
static bool refresh_index(const SweepResults *own, const char *folder, Error *error) {
    bool ok = true, settled = false;
    for (uint64_t saved_state = 0; ok && !settled;) {
        char **paths = NULL;
        ok = list_shard_files(folder, &paths, error);
        uint64_t state = state_of_shards(paths);
        settled = state == saved_state;
        saved_state = state;
        SweepResults whole = without_runs(own);
        ok = ok && (settled || (gather_shards(&whole, paths, folder, folder, error) &&
                                sweep_results_save(&whole, folder, INDEX_NAME, error)));
        sweep_results_free(&whole);
        texts_free(paths);
    }
    return ok;
}

static bool is_finished(const char *folder, const char *name, Shard shard) {
    char *path = path_join(folder, name);
    SweepResults earlier;
    bool finished = sweep_results_read(&earlier, path, &(Error){0});
    size_t total = earlier.trace_count * earlier.configuration_count;
    finished &= arrlenu(earlier.runs) == shard_end(shard, total) - shard_start(shard, total);
    for (size_t i = 0; finished && i < arrlenu(earlier.runs); i++)
        finished = earlier.runs[i].stats && sweep_run_load(&earlier.runs[i], folder, earlier.warmup, &(Error){0});
    sweep_results_free(&earlier);
    free(path);
    return finished;
}

bool shard_save(const SweepResults *results, Shard shard, const char *folder, bool cut_short, Error *error) {
    bool keeps_index = cut_short && is_finished(folder, INDEX_NAME, (Shard){1, 1});
    if (shard.count == 1)
        return keeps_index || sweep_results_save(results, folder, INDEX_NAME, error);
    char *name = format_text(SHARD_PREFIX "%zu-of-%zu.json", shard.index, shard.count);
    bool ok = ((cut_short && is_finished(folder, name, shard)) || sweep_results_save(results, folder, name, error)) &&
              (keeps_index || refresh_index(results, folder, error));
    free(name);
    return ok;
}

static bool read_folder(SweepResults *part, const char *folder, Error *error) {
    char *path = path_join(folder, INDEX_NAME);
    bool ok = sweep_results_read(part, path, error);
    free(path);
    return ok;
}

bool shards_join(const char *const *folders, size_t count, const char *output, SweepResults *results, Error *error) {
    SweepResults *parts = NEW_ARRAY(SweepResults, count);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = read_folder(&parts[i], folders[i], error) &&
             (parts[i].id == parts[0].id ||
              fail_input(error, "%s and %s are from different sweeps: their traces, options or vsmsim differ",
                         folders[0], folders[i]));
    *results = without_runs(&parts[0]);
    ok = ok && folder_create(output, error);
    for (size_t i = 0; i < count; i++) {
        // Folders that were copied over each other have one shard's index, but every shard's list.
        char **paths = NULL;
        ok = ok && take_runs(results, &parts[i], folders[i], output, error) &&
             list_shard_files(folders[i], &paths, error) && gather_shards(results, paths, folders[i], output, error);
        texts_free(paths);
        sweep_results_free(&parts[i]);
    }
    free(parts);
    return ok && sweep_results_save(results, output, INDEX_NAME, error);
}

bool shards_check_whole(const SweepResults *results, Error *error) {
    size_t total = results->trace_count * results->configuration_count, missing = total;
    for (size_t i = 0; i < arrlenu(results->runs); i++)
        missing -= results->runs[i].stats != NULL;
    return missing == 0 ||
           fail_check(error, "%zu of the sweep's %zu runs are missing: a shard has not finished", missing, total);
}
