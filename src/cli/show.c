#include "cli/show.h"

#include "base/folder.h"
#include "base/memory.h"
#include "cli/cost_option.h"
#include "cli/replay_options.h"
#include "cli/summary_view.h"
#include "stats/csv_rows.h"
#include "stats/run_list.h"

#include <inttypes.h>

// What a line about a whole stretch or run tells.
static const Measure headline[] = {
    {COUNTER_PAGES_REQUESTED, STATISTIC_MEAN},
    {COUNTER_PAGES_NEW, STATISTIC_MEAN},
    {COUNTER_PAGES_STATIC_INVALIDATED, STATISTIC_MEAN},
    {COUNTER_PAGES_DYNAMIC_INVALIDATED, STATISTIC_MEAN},
    {COUNTER_WORK_COST, STATISTIC_MEAN},
    {COUNTER_WORK_COST, STATISTIC_MAX},
    {COUNTER_PAGES_OVERFLOW, STATISTIC_MAX},
    {COUNTER_RESOLUTION_GLOBAL_BIAS, STATISTIC_MAX},
    {COUNTER_TIME_SHADOW_MS, STATISTIC_MEAN},
    {COUNTER_TIME_SHADOW_MS, STATISTIC_MAX},
};

static void print_csv_row(void *context, const CounterSet *counters, const FrameStats *frame) {
    const Show *show = context;
    fputs(show->csv_prefix, stdout);
    csv_write_frame(stdout, &show->columns, counters, frame);
}

bool show_read_file(Show *show, StatsReader *reader, Error *error) {
    Digest *digest = &show->digest;
    digest_free(digest);
    if (!budget_options_parse(show->arguments, &digest->budgets, error))
        return false;
    if (!digest_read(digest, reader, &show->selection, (DigestWatcher){show, show->csv ? print_csv_row : NULL}, error))
        return false;
    bool narrowed = argument_given(show->arguments, "range") || show->selection.mark;
    return digest->summary.frames > 0 || !narrowed || fail_input(error, "no frame has that --range or --mark");
}

// The part of the headline that the files have. Those with few counters also get the means of their others.
static size_t list_figures(const CounterSet *set, Measure figures[COUNT_OF(headline)]) {
    enum { ENOUGH = 8 };
    CounterSet rest = *set;
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(headline); i++) {
        if (set->has[headline[i].counter])
            figures[count++] = headline[i];
        rest.has[headline[i].counter] = false;
    }
    for (CounterId id = 0; id < COUNTER_COUNT && count < ENOUGH; id++)
        if (rest.has[id])
            figures[count++] = (Measure){id, STATISTIC_MEAN};
    return count;
}

void show_add_headings(const Show *show, Table *table) {
    Measure figures[COUNT_OF(headline)];
    table_cell(table, "frames");
    for (size_t i = 0, count = list_figures(&show->columns, figures); i < count; i++)
        table_cell(table, "%s%s", figures[i].statistic == STATISTIC_MAX ? "max " : "",
                   counter_table[figures[i].counter].name);
}

void show_add_figures(const Show *show, Table *table, const double *means, const double *maxima) {
    Measure figures[COUNT_OF(headline)];
    for (size_t i = 0, count = list_figures(&show->columns, figures); i < count; i++) {
        if (show->digest.summary.set.has[figures[i].counter])
            table_number(table, (figures[i].statistic == STATISTIC_MAX ? maxima : means)[figures[i].counter]);
        else
            table_cell(table, "-");
    }
}

static void print_stretches(const Show *show) {
    const Stretches *stretches = &show->digest.stretches;
    Table table = {.alignment = "lr"};
    table_headings(&table, "mark (means per frame)|from");
    show_add_headings(show, &table);
    for (size_t i = 0; i < arrlenu(stretches->items); i++) {
        const Stretch *stretch = &stretches->items[i];
        table_row(&table, STYLE_PLAIN);
        table_cell(&table, "%s", stretch->mark ? stretch->mark : "(none)");
        table_cell(&table, "%" PRId64, stretch->first_frame);
        table_number(&table, (double)stretch->frames);
        double means[COUNTER_COUNT];
        for (CounterId id = 0; id < COUNTER_COUNT; id++)
            means[id] = stretch->total[id] / (double)stretch->frames;
        show_add_figures(show, &table, means, stretch->max);
    }
    putchar('\n');
    table_print(&table, stdout);
    table_free(&table);
}

static void print_tables(const Show *show, const cJSON *header) {
    char *trace = setting_value_text(header, "trace");
    char *device = setting_value_text(header, "device");
    print_styled(stdout, STYLE_HEADING, "%s, replayed on %s", trace, device);
    putchar('\n');
    free(trace);
    free(device);
    summary_print(&show->digest.summary, (SummaryView){&show->digest.trend, &show->digest.budgets, .with_zeros = true},
                  stdout);
    if (stretches_have_marks(&show->digest.stretches))
        print_stretches(show);
}

static bool show_file(Show *show, const char *path, Error *error) {
    StatsReader *reader = stats_reader_open_timed(path, &show->cost_model, error);
    if (!reader)
        return false;
    show->columns = *stats_reader_counters(reader);
    show->csv_prefix = "";
    if (show->csv)
        csv_write_heading(stdout, &show->columns);
    bool ok = show_read_file(show, reader, error);
    if (ok && show->arguments->json) {
        JsonWriter json = {.stream = stdout, .indented = true};
        json_begin_object(&json, NULL);
        digest_write_members(&show->digest, &json);
        json_end_object(&json);
    } else if (ok && !show->csv) {
        print_tables(show, stats_reader_header(reader));
    }
    stats_reader_close(reader);
    if (ok && show->digest.stretches.cut_short && !show->csv)
        warning("only the first %d stretches are listed; pick others with --mark or --range", MAX_STRETCHES);
    if (ok)
        summary_warn(&show->digest.summary);
    return ok && budgets_check(&show->digest.budgets, &show->digest.summary, error);
}

static bool run_show(const Arguments *arguments, Error *error) {
    if (arguments->json && argument_given(arguments, "csv"))
        return fail_input(error, "choose one of --csv and --json");
    Show *show = NEW(Show);
    show->arguments = arguments;
    show->csv = argument_given(arguments, "csv");
    show->selection.mark = argument_text(arguments, "mark", NULL);
    show->selection.warmup = (uint64_t)argument_integer(arguments, "warmup", 0);
    const char *path = arguments->operands[0];
    bool ok = selection_set_range(&show->selection, argument_text(arguments, "range", NULL), error) &&
              cost_option_parse(arguments, &show->cost_model, error) &&
              (path_is_folder(path) ? show_folder(show, path, error) : show_file(show, path, error));
    digest_free(&show->digest);
    free(show);
    return ok;
}

static const Option options[] = {
    {"csv", OPTION_FLAG, .help = "Print a row per frame"},
    {"range", OPTION_TEXT, "FIRST:LAST", .help = "Only these frames"},
    {"mark", OPTION_TEXT, "LABEL", .help = "Only the frames under this mark"},
    {0},
};

const Command show_command = {
    .name = "show",
    .operands = "STATS|DIR",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Summarize a stats file or a sweep's folder, or print it as CSV",
    .options = {options, warmup_option, budget_option, cost_option},
    .examples = {"vsmsim show city.stats.jsonl.zst --warmup 2",
                 "vsmsim show city.stats.jsonl.zst --range 100:199 --budget 'pages.overflow.max<=0'",
                 "vsmsim show sweep/ --csv > sweep.csv"},
    .run = run_show,
};
