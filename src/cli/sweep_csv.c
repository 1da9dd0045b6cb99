#include "cli/sweep_csv.h"

#include "base/memory.h"
#include "base/text.h"
#include "run/sweep/grid.h"
#include "run/sweep/ranking.h"
#include "stats/run_list.h"

#include <math.h>

// An stb_ds array.
static Figure *figures_of(const Rank *rank) {
    const Spread *work = &rank->change.work, *error = &rank->change.error;
    Figure *figures = score_figures(&rank->score);
    const Figure more[] = {{"work", score_work(&rank->score)},
                           {"change_percent", work->mean},
                           {"change_deviation", work->deviation},
                           {"change_min", work->least},
                           {"change_max", work->most},
                           {"error_change_points", error->mean},
                           {"error_change_deviation", error->deviation}};
    for (size_t i = 0; i < COUNT_OF(more) - (rank->score.has_error ? 0 : 2); i++)
        arrput(figures, more[i]);
    return figures;
}

// Frees the text.
static void write_cell(FILE *stream, char *text) {
    fputc(',', stream);
    text_write(stream, text, ESCAPE_CSV);
    free(text);
}

static void write_heading(FILE *stream, const char **varied, const Rank *any) {
    fputs("trace", stream);
    for (size_t i = 0; i < arrlenu(varied); i++)
        write_cell(stream, copy_text(varied[i]));
    fputs(",rank,tied,front", stream);
    Figure *figures = figures_of(any);
    for (size_t i = 0; i < arrlenu(figures); i++)
        fprintf(stream, ",%s", figures[i].key);
    arrfree(figures);
    fputs(",baseline,flaws\n", stream);
}

static void write_row(FILE *stream, const char **varied, const char *trace, const Rank *rank) {
    text_write(stream, trace, ESCAPE_CSV);
    for (size_t i = 0; i < arrlenu(varied); i++)
        write_cell(stream, setting_value_text(rank->settings, varied[i]));
    fprintf(stream, ",%zu,%d,%d", rank->place, rank->tied, rank->on_front);
    Figure *figures = figures_of(rank);
    for (size_t i = 0; i < arrlenu(figures); i++)
        fprintf(stream, ",%s", isfinite(figures[i].value) ? number_text(figures[i].value).text : "");
    arrfree(figures);
    write_cell(stream, rank->change.baseline ? configuration_text(rank->change.baseline) : copy_text(""));
    fputc(',', stream);
    for (Flaw flaw = 0, written = 0; flaw < FLAW_COUNT; flaw++)
        if (rank->flaws[flaw])
            fprintf(stream, "%s%s", written++ ? " " : "", flaw_names[flaw]);
    fputc('\n', stream);
}

// Frees the ranks.
static void write_rows(FILE *stream, const char **varied, const char *trace, Rank *ranks, bool *has_heading) {
    if (ranks && !*has_heading)
        write_heading(stream, varied, ranks);
    *has_heading |= ranks != NULL;
    for (size_t i = 0; i < arrlenu(ranks); i++)
        write_row(stream, varied, trace, &ranks[i]);
    arrfree(ranks);
}

void sweep_csv_write(const SweepResults *results, FILE *stream) {
    const char **varied = sweep_results_varied(results);
    bool has_heading = false;
    if (results->trace_count > 1)
        write_rows(stream, varied, "", rank_overall(results), &has_heading);
    for (const SweepRun *run = results->runs; run < arrend(results->runs); run++)
        if (sweep_run_starts_trace(results, run))
            write_rows(stream, varied, run->trace, rank_on_trace(results, run->number / results->configuration_count),
                       &has_heading);
    arrfree(varied);
}
