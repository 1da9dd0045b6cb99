#include "cli/sweep_view.h"

#include "base/memory.h"
#include "base/text.h"
#include "cli/table.h"
#include "run/sweep/grid.h"
#include "run/sweep/ranking.h"
#include "settings/names.h"
#include "settings/pool_memory.h"
#include "stats/run_list.h"

#include <math.h>
#include <string.h>

// Columns that are shown only where they tell something.
typedef struct {
    bool setting_bias, deferred, staleness;
} Extras;

static void add_setting_headings(Table *table, const cJSON *settings) {
    for (const cJSON *item = settings->child; item; item = item->next)
        table_cell(table, "%s", setting_name_short(item->string));
}

static void add_setting_cells(Table *table, const cJSON *settings) {
    for (const cJSON *item = settings->child; item; item = item->next) {
        bool is_tier = strcmp(item->string, setting_table[SETTING_SHADOW_QUALITY].name) == 0 && item->valueint >= 0 &&
                       item->valueint < TIER_COUNT;
        char *value = setting_value_text(settings, item->string);
        table_cell(table, "%s", is_tier ? tier_names[item->valueint] : value);
        free(value);
    }
}

static Extras extras_of(const Rank *ranks) {
    Extras extras = {0};
    for (size_t i = 0; i < arrlenu(ranks); i++) {
        extras.setting_bias |= ranks[i].score.setting_bias != ranks[0].score.setting_bias;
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
        {"time.shadow_ms", score->time, !score->has_time},
        {"worst ms", score->worst_time, !score->has_time},
        {"work.cost", score->cost, false},
        {"worst frame", score->worst_cost, false},
        {"new", score->new_pages, false},
        {"churn", score->churn, false},
        {"overflow", score->overflow, false},
        {"memory MiB", pool_mebibytes(score->pool), false},
        {"dynamic bias", score->dynamic_bias, false},
        {"set bias", score->setting_bias, !extras.setting_bias},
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
    bool knows_staleness = score->has_staleness || !isnan(score->deferred);
    if (knows_staleness && !isnan(score->cost))
        return;
    print_styled(stdout, STYLE_PLAIN, "Ranked by %s%s%s.%s", isnan(score->overflow) ? "" : "overflow and bias, then ",
                 work ? work : "", work ? ", then memory" : "memory",
                 knows_staleness ? "" : " Staleness is not judged without pages.deferred or stale.pixels.");
}

// Frees the ranks.
static void print_ranks(Rank *ranks, const char *title) {
    if (!ranks)
        return;
    Extras extras = extras_of(ranks);
    Table table = {.alignment = "r"};
    table_headings(&table, "rank");
    add_setting_headings(&table, ranks[0].settings);
    add_scores(&table, &ranks[0].score, extras, true);
    for (size_t i = 0; i < arrlenu(ranks); i++) {
        const bool *flaw = memchr(ranks[i].flaws, true, FLAW_COUNT);
        table_row(&table, flaw ? STYLE_DIM : ranks[i].place == 1 ? STYLE_GOOD : STYLE_PLAIN);
        table_number(&table, (double)ranks[i].place);
        add_setting_cells(&table, ranks[i].settings);
        add_scores(&table, &ranks[i].score, extras, false);
        if (flaw)
            table_cell(&table, "%s%s", flaw_names[flaw - ranks[i].flaws], ranks[i].tied ? ", tied" : "");
        else if (ranks[i].tied)
            table_cell(&table, "tied");
    }
    print_styled(stdout, STYLE_HEADING, "%s (means per frame)", title);
    table_print(&table, stdout);
    print_basis(ranks);
    putchar('\n');
    table_free(&table);
    arrfree(ranks);
}

// Each tier and rendering resolution that the trace's runs had, once.
static void print_setups(const SweepResults *results, const SweepRun *first) {
    char **printed = NULL;
    const SweepRun *end = results->runs + arrlenu(results->runs);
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
    size_t traces = 0;
    for (size_t i = 0; i < arrlenu(results->runs); i++) {
        const SweepRun *run = &results->runs[i];
        size_t trace = run->number / results->configuration_count;
        if (i > 0 && run[-1].number / results->configuration_count == trace)
            continue;
        Rank *ranks = rank_on_trace(results, trace);
        traces += ranks != NULL;
        print_setups(results, run);
        print_ranks(ranks, run->trace);
    }
    if (traces > 1)
        print_ranks(rank_overall(results), "All traces");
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

void sweep_results_print(const SweepResults *results, bool json) {
    if (json)
        sweep_results_write(results, &(JsonWriter){.stream = stdout, .indented = true});
    else
        print_tables(results);
    fflush(stdout);
    warn_of_failures(results);
}
