#include "cli/summary_view.h"

#include "base/memory.h"
#include "base/text.h"
#include "cli/table.h"
#include "settings/pool_memory.h"
#include "settings/settings.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

const Option budget_option[] = {
    {"budget", OPTION_TEXT, "LIMIT",
     .help = "Exit with 1 unless a limit such as 'pages.overflow.max<=0' holds; repeatable. Statistics: total, mean, "
             "p95, p99, max"},
    {0},
};

bool budget_options_parse(const Arguments *arguments, Budgets *budgets, Error *error) {
    *budgets = (Budgets){.warmup = (uint64_t)argument_integer(arguments, "warmup", 0)};
    for (size_t i = 0; argument_at(arguments, "budget", i); i++) {
        if (!budgets_parse(budgets, argument_at(arguments, "budget", i), error)) {
            budgets_free(budgets);
            return false;
        }
    }
    return true;
}

static void add_group_heading(Table *table, const char *group) {
    if (table->rows)
        table_row(table, STYLE_PLAIN);
    table_row(table, STYLE_HEADING);
    table_cell(table, "%s", group);
    for (Statistic statistic = 0; statistic < STATISTIC_COUNT; statistic++)
        table_cell(table, "%s", statistic_names[statistic]);
    table_cell(table, "at frame");
}

static void add_counter(Table *table, const Summary *summary, CounterId id, const Trend *trend) {
    bool is_zero = summary->nonzero_frames[id] == 0;
    bool is_trouble = id == COUNTER_PAGES_OVERFLOW || id == COUNTER_RESOLUTION_GLOBAL_BIAS;
    table_row(table, is_zero ? STYLE_DIM : (Style)(is_trouble ? STYLE_BAD : STYLE_PLAIN));
    table_cell(table, "  %s", counter_table[id].name);
    for (Statistic statistic = 0; statistic < STATISTIC_COUNT; statistic++)
        table_number(table, summary->values[statistic][id]);
    if (is_zero)
        return;
    table_cell(table, "%" PRId64, summary->max_frame[id]);
    if (trend)
        table_cell(table, "%s", trend_sparkline(trend, id).text);
}

static void print_met_budgets(const Budgets *budgets, const Summary *summary, FILE *stream) {
    for (size_t i = 0; i < arrlenu(budgets->items); i++) {
        char *description = budget_describe(&budgets->items[i], summary);
        if (budget_is_met(&budgets->items[i], summary))
            print_styled(stream, STYLE_GOOD, "%s", description);
        free(description);
    }
}

void summary_print(const Summary *summary, SummaryView view, FILE *stream) {
    Table table = {.alignment = "lrrrrrrl"};
    const char *group = "";
    bool is_partial = counter_set_first_lacking(&summary->set) != COUNTER_COUNT;
    view.with_zeros |= is_partial;
    for (CounterId id = 0; id < COUNTER_COUNT; id++) {
        if (!summary->set.has[id] || !(view.with_zeros || summary->nonzero_frames[id] || id == COUNTER_PAGES_OVERFLOW))
            continue;
        if (strcmp(group, counter_table[id].group) != 0)
            add_group_heading(&table, counter_table[id].group);
        group = counter_table[id].group;
        add_counter(&table, summary, id, view.trend);
    }
    table_print(&table, stream);
    table_free(&table);
    fprintf(stream, "\n%s frame%s", number_text_grouped((double)summary->frames).text, summary->frames == 1 ? "" : "s");
    if (summary->measured_frames < summary->frames)
        fprintf(stream, ", the first %" PRIu64 " left out as warm-up", summary->frames - summary->measured_frames);
    fprintf(stream, "%s; %s.%s\n", summary->complete ? "" : ", INCOMPLETE", run_setup_text(summary->setup).text,
            is_partial        ? " Counters that are not listed were not recorded."
            : view.with_zeros ? ""
                              : " Counters that are not listed stayed at 0.");
    if (!isnan(summary_error_percent(summary)))
        fprintf(stream, "Shadow error: %.3f%% of the pairs of pixel and light are wrong.\n",
                summary_error_percent(summary));
    if (summary->set.has[COUNTER_WORK_COST])
        fputs(COST_UNIT_NOTE "\n", stream);
    if (view.budgets)
        print_met_budgets(view.budgets, summary, stream);
}

static void warn_of_overflow(const Pressure *pressure) {
    double needed = pool_in_whole_rows(pressure->peak_requests);
    char remedy[64] = "";
    if (needed <= setting_table[SETTING_MAX_PHYSICAL_PAGES].maximum)
        snprintf(remedy, sizeof remedy, "--set MaxPhysicalPages=%.0f or more, or ", needed);
    warning("the pool overflowed in %" PRIu64 " of %" PRIu64 " frames, worst at frame %" PRId64 " with %.0f pages "
            "unserved. Use %sa higher ResolutionLodBiasDirectional or ResolutionLodBiasLocal",
            pressure->overflow.frames, pressure->frames, pressure->overflow.worst_frame, pressure->overflow.max,
            remedy);
}

void summary_warn(const Summary *summary) {
    const Pressure *pressure = &summary->pressure;
    if (pressure->overflow.frames)
        warn_of_overflow(pressure);
    if (pressure->bias.frames)
        warning("dynamic resolution blurred the shadows in %" PRIu64 " of %" PRIu64 " frames (resolution.global_bias "
                "up to %.2f), which lowers every count. Raise MaxPhysicalPages, or see the full demand with "
                "--set DynamicRes.MaxResolutionLodBias=0",
                pressure->bias.frames, pressure->frames, pressure->bias.max);
    if (summary->frames > 0 && summary->measured_frames == 0)
        warning("--warmup leaves none of the %" PRIu64 " frames to measure", summary->frames);
    if (!summary->complete)
        warning("the run is incomplete: it stopped after %" PRIu64 " frames", summary->frames);
}
