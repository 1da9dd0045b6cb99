#include "report/sweep_section.h"

#include "base/folder.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "run/sweep/grid.h"
#include "run/sweep/ranking.h"
#include "stats/run_list.h"

// Frees the ranks.
static void write_ranking(Rank *ranks, const char *trace, JsonWriter *json) {
    json_begin_object(json, NULL);
    json_write_text(json, "trace", trace);
    ranks_write_json(ranks, json);
    json_end_object(json);
    arrfree(ranks);
}

static void write_sweep(const SweepResults *results, const char *folder, size_t loaded, JsonWriter *json) {
    json_begin_object(json, "sweep");
    json_write_text(json, "name", folder);
    json_write_integer(json, "traces", (int64_t)results->trace_count);
    json_write_integer(json, "configurations", (int64_t)results->configuration_count);
    json_write_integer(json, "warmup", (int64_t)results->warmup);
    json_write_integer(json, "missing", (int64_t)(results->trace_count * results->configuration_count - loaded));
    const char **varied = sweep_results_varied(results);
    json_begin_array(json, "varied");
    for (size_t i = 0; i < arrlenu(varied); i++)
        json_write_text(json, NULL, varied[i]);
    json_end_array(json);
    arrfree(varied);
    if (results->baseline)
        configuration_write_json(results->baseline, json, "baseline");
    json_begin_array(json, "rankings");
    write_ranking(rank_overall(results), NULL, json);
    for (const SweepRun *run = results->runs; run < arrend(results->runs); run++)
        if (results->trace_count > 1 && sweep_run_starts_trace(results, run))
            write_ranking(rank_on_trace(results, run->number / results->configuration_count), run->trace, json);
    json_end_array(json);
    json_end_object(json);
}

bool sweep_section_write(Page *page, const char *folder, int64_t warmup, const char *baseline, const CostModel *model,
                         Error *error) {
    SweepResults results;
    char *index = path_join(folder, INDEX_NAME);
    output_protect(index);
    bool ok = sweep_results_read(&results, index, error) && sweep_results_set_baseline(&results, baseline, error);
    if (warmup >= 0)
        results.warmup = (uint64_t)warmup;
    size_t loaded = 0;
    for (size_t i = 0; ok && i < arrlenu(results.runs); i++) {
        SweepRun *run = &results.runs[i];
        ok = !run->stats || sweep_run_load(run, folder, results.warmup, error);
        loaded += run->stats != NULL;
    }
    ok = ok && sweep_results_add_time(&results, folder, model, error);
    if (ok)
        write_sweep(&results, folder, loaded, &page->json);
    sweep_results_free(&results);
    free(index);
    return ok;
}
