#include "cli/sweep_view.h"

#include "base/memory.h"
#include "base/text.h"
#include "cli/sweep_csv.h"
#include "cli/table.h"
#include "run/sweep/grid.h"
#include "run/sweep/ranking.h"
#include "settings/names.h"
#include "settings/pool_memory.h"
#include "stats/run_list.h"

#include <math.h>
#include <string.h>

const Option ranking_options[] = {
    BASELINE_OPTION,
    {"csv", OPTION_FLAG, .help = "Print the rankings as CSV"},
    {0},
};

bool ranking_options_check(const Arguments *arguments, Error *error) {
    return !(arguments->json && argument_given(arguments, "csv")) ||
           fail_input(error, "give --csv or --json, not both");
}

// Columns that are shown only where they tell something.
typedef struct {
    bool setting_bias, deferred, staleness;
} Extras;

static void add_setting_headings(Table *table, const char **varied) {
    for (size_t i = 0; i < arrlenu(varied); i++)
        table_cell(table, "%s", setting_name_short(varied[i]));
}

static void add_setting_cells(Table *table, const char **varied, const cJSON *settings) {
    for (size_t i = 0; i < arrlenu(varied); i++) {
        char *value = setting_value_text(settings, varied[i]);
        int tier = text_equal(varied[i], setting_table[SETTING_SHADOW_QUALITY].name) ? tier_from_name(value) : NO_TIER;
        table_cell(table, "%s", tier != NO_TIER ? tier_names[tier] : *value ? value : "-");
        free(value);
    }
}

static Extras extras_of(const Rank *ranks) {
    Extras extras = {0};
    for (size_t i = 0; i < arrlenu(ranks); i++) {
        extras.setting_bias |= ranks[i].score.conceded.bias != ranks[0].score.conceded.bias;
        extras.deferred |= ranks[i].score.deferred > 0;
        extras.staleness |= ranks[i].score.has_staleness;
    }
    return extras;
}

static void add_scores(Table *table, const Score *score, Extras extras, bool as_headings) {
    CounterId work = score->work_counter;
    bool work_is_listed = work == COUNTER_COUNT || score->has_time || work == COUNTER_WORK_COST ||
                          work == COUNTER_PAGES_NEW || work == COUNTER_LRU_CHURN;
    const struct {
        const char *heading;
        double value;
        bool hidden;
    } columns[] = {
        {work_is_listed ? NULL : counter_table[work].full_name, score->work, work_is_listed},
        {"error %", score->error, false},
        {"time.shadow_ms", score->time, !score->has_time},
        {"worst ms", score->worst_time, !score->has_time},
        {"work.cost", score->cost, false},
        {"p99", score->p99_cost, false},
        {"worst frame", score->worst_cost, false},
        {"new", score->new_pages, false},
        {"churn", score->churn, false},
        {"overflow", score->overflow, false},
        {"memory MiB", pool_mebibytes(score->pool), false},
        {"dynamic bias", score->dynamic_bias, false},
        {"set bias", score->conceded.bias, !extras.setting_bias},
        {"deferred", score->deferred, !extras.deferred},
        {"stale pixels", score->stale_pixels, !extras.staleness},
    };
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (columns[i].hidden || isnan(columns[i].value))
            continue;
        if (as_headings)
            table_cell(table, "%s", columns[i].heading);
        else
            table_number(table, columns[i].value);
    }
}

static void print_basis(const Rank *ranks) {
    const Score *score = &ranks->score;
    const char *work = ranks_work_name(ranks);
    if (!isnan(score->cost))
        puts(COST_UNIT_NOTE);
    if (score->has_error) {
        print_styled(stdout, STYLE_PLAIN,
                     "The front comes first: no other is as good in error, %s and memory, and better in one of them.",
                     work ? work : "work");
        return;
    }
    bool knows_staleness = score->has_staleness || !isnan(score->deferred);
    if (knows_staleness && !isnan(score->cost))
        return;
    print_styled(stdout, STYLE_PLAIN, "Ranked by %s%s%s.%s", isnan(score->overflow) ? "" : "overflow and bias, then ",
                 work ? work : "", work ? ", then memory" : "memory",
                 knows_staleness ? "" : " Staleness is not judged without pages.deferred or stale.pixels.");
}

static void add_notes(Table *table, const Rank *rank) {
    const bool *flaw = memchr(rank->flaws, true, FLAW_COUNT);
    const char *notes[] = {rank->on_front && rank->score.has_error ? "front" : NULL,
                           flaw ? flaw_names[flaw - rank->flaws] : NULL, rank->tied ? "tied" : NULL};
    char text[64] = "";
    for (size_t i = 0, length = 0; i < COUNT_OF(notes); i++)
        if (notes[i])
            length += (size_t)snprintf(text + length, sizeof text - length, "%s%s", length ? ", " : "", notes[i]);
    if (*text)
        table_cell(table, "%s", text);
}

static Style style_of(const Rank *rank) {
    if (rank->score.has_error)
        return rank->on_front ? STYLE_GOOD : STYLE_DIM;
    return memchr(rank->flaws, true, FLAW_COUNT) ? STYLE_DIM : rank->place == 1 ? STYLE_GOOD : STYLE_PLAIN;
}

static void print_ranks(const Rank *ranks, const char **varied, const char *title) {
    Extras extras = extras_of(ranks);
    Table table = {.alignment = "r"};
    table_headings(&table, "rank");
    add_setting_headings(&table, varied);
    add_scores(&table, &ranks[0].score, extras, true);
    for (size_t i = 0; i < arrlenu(ranks); i++) {
        table_row(&table, style_of(&ranks[i]));
        table_number(&table, (double)ranks[i].place);
        add_setting_cells(&table, varied, ranks[i].settings);
        add_scores(&table, &ranks[i].score, extras, false);
        add_notes(&table, &ranks[i]);
    }
    print_styled(stdout, STYLE_HEADING, "%s (means per frame)", title);
    table_print(&table, stdout);
    print_basis(ranks);
    putchar('\n');
    table_free(&table);
}

static void add_spread(Table *table, const Spread *spread, int decimals, const char *unit, bool of_several) {
    const double figures[] = {spread->mean, spread->deviation, spread->least, spread->most};
    for (size_t i = 0; i < (of_several ? COUNT_OF(figures) : 1); i++) {
        if (isnan(figures[i]))
            table_cell(table, "-");
        else
            table_cell(table, i == 1 ? "%.*f%s" : "%+.*f%s", decimals, figures[i], unit);
    }
}

static void add_spread_headings(Table *table, const char *name, bool of_several) {
    static const char *const others[] = {"deviation", "least", "most"};
    table_cell(table, "%s", name);
    for (size_t i = 0; of_several && i < COUNT_OF(others); i++)
        table_cell(table, "%s", others[i]);
}

static void print_changes(const Rank *ranks, const char **varied, const cJSON *named) {
    const cJSON *baseline = named ? named : ranks->change.baseline;
    const char *work = ranks_work_name(ranks);
    size_t traces = ranks->score.traces;
    if (!baseline || arrlenu(ranks) < 2 || (!work && !ranks->score.has_error))
        return;
    Table table = {.alignment = "r"};
    table_headings(&table, "rank");
    add_setting_headings(&table, varied);
    if (work)
        add_spread_headings(&table, work, traces > 1);
    if (ranks->score.has_error)
        add_spread_headings(&table, "error points", traces > 1);
    for (const Rank *rank = ranks; rank < arrend(ranks); rank++) {
        bool is_baseline = rank->change.baseline && cJSON_Compare(rank->change.baseline, rank->settings, true);
        table_row(&table, is_baseline ? STYLE_DIM : STYLE_PLAIN);
        table_number(&table, (double)rank->place);
        add_setting_cells(&table, varied, rank->settings);
        if (is_baseline) {
            table_cell(&table, "baseline");
            continue;
        }
        if (work)
            add_spread(&table, &rank->change.work, 1, "%", traces > 1);
        if (rank->score.has_error)
            add_spread(&table, &rank->change.error, 3, "", traces > 1);
        if (work && rank->change.work.traces < traces)
            table_cell(&table, "on %zu of %zu traces", rank->change.work.traces, traces);
    }
    char *text = configuration_text(baseline);
    print_styled(stdout, STYLE_HEADING, "Change against %s%s%s", text,
                 named && (size_t)cJSON_GetArraySize(named) < arrlenu(varied) ? ", with the other settings equal" : "",
                 traces > 1 ? " (mean and spread over the traces)" : "");
    table_print(&table, stdout);
    putchar('\n');
    table_free(&table);
    free(text);
}

// Each tier and rendering resolution that the trace's runs had, once.
static void print_setups(const SweepResults *results, const SweepRun *first) {
    char **printed = NULL;
    const SweepRun *end = arrend(results->runs);
    for (const SweepRun *run = first; run < end && text_equal(run->trace, first->trace); run++) {
        SetupText setup = run_setup_text(run->summary.setup);
        size_t known = 0;
        while (known < arrlenu(printed) && !text_equal(printed[known], setup.text))
            known++;
        if (!run->stats || known < arrlenu(printed))
            continue;
        print_styled(stdout, STYLE_PLAIN, "%s ran at %s", run->trace, setup.text);
        arrput(printed, copy_text(setup.text));
    }
    texts_free(printed);
}

static void print_tables(const SweepResults *results) {
    const char **varied = sweep_results_varied(results);
    for (const SweepRun *run = results->runs; run < arrend(results->runs); run++) {
        if (!sweep_run_starts_trace(results, run))
            continue;
        Rank *ranks = rank_on_trace(results, run->number / results->configuration_count);
        print_setups(results, run);
        if (ranks)
            print_ranks(ranks, varied, run->trace);
        arrfree(ranks);
    }
    Rank *overall = rank_overall(results);
    if (overall && overall->score.traces > 1)
        print_ranks(overall, varied, "All traces");
    if (overall)
        print_changes(overall, varied, results->baseline);
    arrfree(overall);
    arrfree(varied);
}

// Neighbours that failed for one reason get one line.
static void warn_of_failures(const SweepResults *results) {
    for (size_t i = 0, count; i < arrlenu(results->runs); i += count) {
        const SweepRun *run = &results->runs[i];
        for (count = 1; i + count < arrlenu(results->runs); count++)
            if (!text_equal(run[count].trace, run->trace) || !text_equal(run[count].error.message, run->error.message))
                break;
        if (run->error.status == STATUS_OK)
            continue;
        char *name = count > 1 ? format_text("%zu configurations", count) : configuration_file_name(run->settings);
        warning("%s failed under %s: %s", run->trace, name, run->error.message);
        free(name);
    }
}

void sweep_results_print(const SweepResults *results, const Arguments *arguments) {
    if (arguments->json)
        sweep_results_write(results, &(JsonWriter){.stream = stdout, .indented = true});
    else if (argument_given(arguments, "csv"))
        sweep_csv_write(results, stdout);
    else
        print_tables(results);
    fflush(stdout);
    warn_of_failures(results);
}
