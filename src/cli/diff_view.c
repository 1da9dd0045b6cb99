#include "cli/diff_view.h"

#include "base/memory.h"
#include "base/text.h"
#include "cli/diff_blame_view.h"
#include "cli/junit.h"
#include "cli/table.h"

#include <inttypes.h>
#include <math.h>

static char *verdict_on_capture(const FileDiff *file, const char *result) {
    char *lag = agreements_describe_lag(file->agreements);
    bool gated = file->checks || !file->passed;
    char *text = format_text("%s%scompared in %s frames; %s", gated ? result : "", gated ? ": " : "",
                             number_text_grouped((double)file->summaries[SIDE_A].frames).text, lag);
    free(lag);
    return text;
}

// The caller frees it.
static char *verdict(const FileDiff *file) {
    const char *result = file->passed ? "within tolerance" : "FAILED";
    if (file->agreements)
        return verdict_on_capture(file, result);
    if (file_diff_is_equal(file))
        return format_text("equal in all %s frames%s", number_text_grouped((double)file->summaries[SIDE_A].frames).text,
                           file->unsimulated_differs ? ", but variables that are not simulated differ" : "");
    if (file->any.frames == 0)
        return copy_text(result);
    return format_text("%s: first differs at frame %" PRId64 ", and in %s frame%s in all%s", result,
                       file->any.first_frame, number_text_grouped((double)file->any.frames).text,
                       file->any.frames == 1 ? "" : "s", file->models_differ ? ", under different models" : "");
}

static void add_change(Table *table, double before, double after) {
    table_number(table, before);
    table_number(table, after);
    double percent = percent_change(before, after);
    if (percent == 0 || !isfinite(percent))
        table_cell(table, "%s", percent == 0 ? "=" : "from 0");
    else
        table_cell(table, fabs(percent) < 0.1 ? "%+.2g%%" : "%+.1f%%", percent);
}

static void add_difference(Table *table, const char *name, const Difference *difference) {
    table_row(table, STYLE_PLAIN);
    table_cell(table, "%s", name);
    table_cell(table, "%" PRId64, difference->first_frame);
}

static Table agreements_table(const FileDiff *file) {
    Table table = {.alignment = "llr"};
    table_headings(&table, "column|counter|lag|mean captured|mean run|bias|correlation");
    for (size_t i = 0; i < arrlenu(file->agreements); i++) {
        const Agreement *agreement = &file->agreements[i];
        table_row(&table, STYLE_PLAIN);
        table_cell(&table, "%s", file->captured_headings[i]);
        table_cell(&table, "%s%s", counter_table[agreement->counter].full_name,
                   agreement->counter == COUNTER_LRU_FREE ? " + lru.retained" : "");
        table_cell(&table, agreement->lag_found ? "%d" : "(%d)", agreement->lag);
        if (agreement->frames == 0)
            continue;
        add_change(&table, agreement->capture_mean, agreement->run_mean);
        table_cell(&table, isnan(agreement->correlation) ? "constant" : "%.3f", agreement->correlation);
    }
    return table;
}

// Without rows if no counter differs.
static Table counters_table(const FileDiff *file) {
    if (file->agreements)
        return agreements_table(file);
    static const Statistic shown[] = {STATISTIC_TOTAL, STATISTIC_P95, STATISTIC_MAX};
    const Summary *summaries = file->summaries;
    Table table = {.alignment = "lr"};
    table_headings(&table, "counter|from frame|total A|total B|change|p95 A|p95 B|change|max A|max B|change|at frames");
    for (CounterId id = 0; id < COUNTER_COUNT; id++) {
        if (file->counters[id].frames == 0)
            continue;
        add_difference(&table, counter_table[id].full_name, &file->counters[id]);
        for (size_t i = 0; i < COUNT_OF(shown); i++)
            add_change(&table, summaries[SIDE_A].values[shown[i]][id], summaries[SIDE_B].values[shown[i]][id]);
        table_cell(&table, "%" PRId64 ", %" PRId64, summaries[SIDE_A].max_frame[id], summaries[SIDE_B].max_frame[id]);
    }
    if (file->depth_hash.frames)
        add_difference(&table, DEPTH_HASH_NAME, &file->depth_hash);
    if (arrlenu(table.rows) == 1)
        table_free(&table);
    return table;
}

static Table checks_table(const FileDiff *file) {
    Table table = {.alignment = "lrrrl"};
    if (!file->checks || file->any.frames == 0)
        return table;
    table_headings(&table, "gate|A|B|change|tolerance|result");
    for (size_t i = 0; i < arrlenu(file->checks); i++) {
        const Check *check = &file->checks[i];
        Measure measure = check->tolerance.measure;
        table_row(&table, check->passed ? STYLE_GOOD : STYLE_BAD);
        table_cell(&table, "%s.%s", counter_table[measure.counter].full_name, statistic_names[measure.statistic]);
        add_change(&table, check->values[SIDE_A], check->values[SIDE_B]);
        table_cell(&table, "%s%s", check->tolerance.limits, check->tolerance.implied ? " (unless ignored)" : "");
        table_cell(&table, "%s", check->passed ? "passed" : "FAILED");
    }
    return table;
}

static void print_table(Table table, void (*print)(const Table *, FILE *), FILE *stream) {
    if (table.rows) {
        fputc('\n', stream);
        print(&table, stream);
    }
    table_free(&table);
}

static void print_file(const FileDiff *file, FILE *stream) {
    char *text = verdict(file);
    print_styled(stream, file->passed ? STYLE_GOOD : STYLE_BAD, "%s: %s", file->name, text);
    free(text);
    blame_print(file->blame, false, stream);
    for (size_t i = 0; i < arrlenu(file->problems); i++)
        print_styled(stream, STYLE_BAD, "  %s", file->problems[i]);
    for (size_t i = 0; i < arrlenu(file->notes); i++)
        print_styled(stream, STYLE_PLAIN, "  note: %s", file->notes[i]);
    print_table(checks_table(file), table_print, stream);
    print_table(counters_table(file), table_print, stream);
}

static size_t count_failed(const Diff *diff) {
    size_t failed = 0;
    for (size_t i = 0; i < arrlenu(diff->files); i++)
        failed += !diff->files[i].passed;
    return failed;
}

static void print_cost_unit(const Diff *diff, FILE *stream) {
    bool shows_cost = false;
    for (size_t i = 0; i < arrlenu(diff->files); i++)
        shows_cost |= diff->files[i].counters[COUNTER_WORK_COST].frames || diff->files[i].blame;
    if (shows_cost)
        fputs("\n" COST_UNIT_NOTE "\n", stream);
}

void diff_print(const Diff *diff, FILE *stream) {
    for (size_t i = 0; i < arrlenu(diff->files); i++) {
        if (i > 0 && diff->files[i - 1].any.frames)
            fputc('\n', stream);
        print_file(&diff->files[i], stream);
    }
    print_cost_unit(diff, stream);
    if (diff->of_folders)
        fprintf(stream, "\n%zu of %zu files passed.\n", arrlenu(diff->files) - count_failed(diff),
                arrlenu(diff->files));
}

static void print_bullets(char *const *texts, const char *lead, FILE *stream) {
    for (size_t i = 0; i < arrlenu(texts); i++) {
        fprintf(stream, "  - %s", lead);
        text_write(stream, texts[i], ESCAPE_MARKDOWN);
        fputc('\n', stream);
    }
}

static void print_file_markdown(const FileDiff *file, FILE *stream) {
    char *text = verdict(file);
    fputs("\n- **", stream);
    text_write(stream, file->name, ESCAPE_MARKDOWN);
    fprintf(stream, "**: %s\n", text);
    free(text);
    blame_print(file->blame, true, stream);
    print_bullets(file->problems, "Problem: ", stream);
    print_bullets(file->notes, "Note: ", stream);
    print_table(checks_table(file), table_print_markdown, stream);
    Table counters = counters_table(file);
    if (!counters.rows)
        return;
    fprintf(stream, "\n<details%s><summary>Counters %s: %zu</summary>\n", file->checks ? "" : " open",
            file->agreements ? "compared" : "that differ", arrlenu(counters.rows) - 1);
    print_table(counters, table_print_markdown, stream);
    fputs("\n</details>\n", stream);
}

void diff_print_markdown(const Diff *diff, FILE *stream) {
    fprintf(stream, "### Virtual Shadow Map stats: %s\n\nA is the baseline and B the new run.\n",
            diff->passed ? "passed" : "failed");
    for (int passed = 0; passed <= 1; passed++)
        for (size_t i = 0; i < arrlenu(diff->files); i++)
            if (diff->files[i].passed == passed)
                print_file_markdown(&diff->files[i], stream);
    print_cost_unit(diff, stream);
}

void diff_print_junit(const Diff *diff, FILE *stream) {
    size_t count = arrlenu(diff->files), length = 0;
    JunitCase *cases = NEW_ARRAY(JunitCase, count);
    char **verdicts = NULL;
    for (size_t i = 0; i < count; i++) {
        const FileDiff *file = &diff->files[i];
        arrput(verdicts, verdict(file));
        cases[i] = (JunitCase){.name = file->name, .failure = file->passed ? NULL : verdicts[i]};
        FILE *details = open_text_stream(&cases[i].details, &length);
        print_file(file, details);
        fclose(details);
    }
    junit_write(stream, "diff", NULL, cases, count);
    for (size_t i = 0; i < count; i++)
        free(cases[i].details);
    free(cases);
    texts_free(verdicts);
}
