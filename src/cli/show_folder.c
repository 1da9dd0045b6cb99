#include "cli/show.h"

#include "base/memory.h"
#include "base/text.h"
#include "settings/names.h"
#include "stats/csv_rows.h"
#include "stats/run_list.h"

static void add_labels(Table *table, const RunList *list, const ListedRun *run) {
    table_cell(table, "%s", run->trace);
    for (size_t i = 0; i < arrlenu(list->settings); i++) {
        char *value = setting_value_text(run->settings, list->settings[i]);
        table_cell(table, "%s", value);
        free(value);
    }
}

static void write_csv_cell(FILE *stream, const char *text) {
    text_write(stream, text, ESCAPE_CSV);
    fputc(',', stream);
}

// The caller frees it.
static char *csv_labels(const RunList *list, const ListedRun *run) {
    char *labels = NULL;
    size_t length = 0;
    FILE *stream = open_text_stream(&labels, &length);
    write_csv_cell(stream, run->trace);
    for (size_t i = 0; i < arrlenu(list->settings); i++) {
        char *value = setting_value_text(run->settings, list->settings[i]);
        write_csv_cell(stream, value);
        free(value);
    }
    fclose(stream);
    return labels;
}

static void begin_csv(const Show *show, const RunList *list) {
    write_csv_cell(stdout, "trace");
    for (size_t i = 0; i < arrlenu(list->settings); i++)
        write_csv_cell(stdout, list->settings[i]);
    csv_write_heading(stdout, &show->columns);
}

static void add_run_row(Table *table, const Show *show, const RunList *list, const ListedRun *run) {
    const Summary *summary = &show->digest.summary;
    table_row(table, summary->complete ? STYLE_PLAIN : STYLE_BAD);
    add_labels(table, list, run);
    table_number(table, (double)summary->frames);
    show_add_figures(show, table, summary->values[STATISTIC_MEAN], summary->values[STATISTIC_MAX]);
    table_cell(table, "%s", run_setup_text(summary->setup).text);
}

static void write_run(const Show *show, const ListedRun *run, JsonWriter *json) {
    json_begin_object(json, NULL);
    json_write_text(json, "trace", run->trace);
    char *settings = run->settings ? cJSON_PrintUnformatted(run->settings) : NULL;
    json_write_raw(json, "settings", settings ? settings : "{}");
    cJSON_free(settings);
    json_write_text(json, "stats", run->path);
    json_begin_object(json, "summary");
    digest_write_members(&show->digest, json);
    json_end_object(json);
    json_end_object(json);
}

static bool read_run(Show *show, const RunList *list, const ListedRun *run, Error *error) {
    char *labels = csv_labels(list, run);
    show->csv_prefix = labels;
    StatsReader *reader = stats_reader_open_timed(run->path, &show->cost_model, error);
    bool ok = reader && show_read_file(show, reader, error);
    stats_reader_close(reader);
    show->csv_prefix = "";
    free(labels);
    if (ok && !show->digest.summary.complete)
        warning("%s is incomplete", run->path);
    if (ok && show->digest.summary.pressure.overflow.frames && !show->digest.summary.set.has[COUNTER_PAGES_OVERFLOW])
        warning("%s: the pool overflowed", run->path);
    return ok;
}

static bool meets_budgets(const Show *show, const ListedRun *run) {
    bool met = true;
    for (size_t i = 0; i < arrlenu(show->digest.budgets.items); i++) {
        char *description = budget_describe(&show->digest.budgets.items[i], &show->digest.summary);
        if (!budget_is_met(&show->digest.budgets.items[i], &show->digest.summary)) {
            warning("%s: %s", run->path, description);
            met = false;
        }
        free(description);
    }
    return met;
}

static bool show_runs(Show *show, const RunList *list, Error *error) {
    if (show->csv)
        begin_csv(show, list);
    Table table = {.alignment = "lr"};
    table_headings(&table, "trace (means per frame)");
    for (size_t i = 0; i < arrlenu(list->settings); i++)
        table_cell(&table, "%s", setting_name_short(list->settings[i]));
    show_add_headings(show, &table);
    JsonWriter json = {.stream = stdout, .indented = true};
    if (show->arguments->json) {
        json_begin_object(&json, NULL);
        json_begin_array(&json, "runs");
    }
    bool ok = true;
    size_t over_budget = 0;
    for (size_t i = 0; i < arrlenu(list->runs) && (ok = read_run(show, list, &list->runs[i], error)); i++) {
        over_budget += !meets_budgets(show, &list->runs[i]);
        add_run_row(&table, show, list, &list->runs[i]);
        if (show->arguments->json)
            write_run(show, &list->runs[i], &json);
    }
    if (ok && show->arguments->json) {
        json_end_array(&json);
        json_end_object(&json);
    } else if (ok && !show->csv) {
        table_print(&table, stdout);
        if (show->columns.has[COUNTER_WORK_COST])
            puts(COST_UNIT_NOTE);
    }
    table_free(&table);
    return ok &&
           (over_budget == 0 || fail_check(error, "%zu of %zu runs failed a budget", over_budget, arrlenu(list->runs)));
}

bool show_folder(Show *show, const char *folder, Error *error) {
    RunList list;
    bool ok = run_list_read(&list, folder, error) &&
              run_list_counters(&list, &show->cost_model, &show->columns, error) && show_runs(show, &list, error);
    run_list_free(&list);
    return ok;
}
