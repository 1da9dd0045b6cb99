#include "cli/verify_view.h"

#include "base/memory.h"
#include "base/text.h"

#include <inttypes.h>

#define SHOWN_ROWS 20

static void print_violations(const Verdict *verdict, FILE *stream) {
    for (size_t i = 0; i < hmlenu(verdict->broken); i++) {
        const VerdictTotal *total = &verdict->broken[i].value;
        print_styled(stream, STYLE_BAD, "Broken in %" PRIu64 " frame%s, first in frame %" PRId64 ": %s", total->frames,
                     total->frames == 1 ? "" : "s", total->first_frame, total->rule);
    }
}

static void add_stale_row(Table *table, const VerdictTotal *total) {
    table_row(table, total->reason == STALE_UNEXPLAINED ? STYLE_BAD : STYLE_PLAIN);
    table_cell(table, "%s", stale_reasons[total->reason].name);
    table_cell(table, "%s", total->instance ? total->instance : "-");
    table_number(table, (double)total->count);
    table_number(table, (double)total->worst);
    table_number(table, (double)total->frames);
    table_cell(table, "%" PRId64, total->first_frame);
    table_cell(table, "%" PRId64, total->last_frame);
}

// The rows whose reason has its bit in `reasons`, and what those reasons mean.
static void print_staleness(const Verdict *verdict, uint32_t reasons, FILE *stream) {
    Table table = {.alignment = "llr"};
    table_headings(&table, "reason|instance|pixels|worst frame's|frames|first|last");
    uint32_t found = 0;
    size_t rows = 0;
    for (size_t i = 0; i < hmlenu(verdict->stale); i++) {
        const VerdictTotal *total = &verdict->stale[i].value;
        found |= reasons & 1U << total->reason;
        if (reasons >> total->reason & 1 && rows++ < SHOWN_ROWS)
            add_stale_row(&table, total);
    }
    if (rows)
        table_print(&table, stream);
    table_free(&table);
    if (rows > SHOWN_ROWS)
        fprintf(stream, "and %zu more, which --json lists\n", rows - SHOWN_ROWS);
    if (rows)
        fputc('\n', stream);
    for (uint32_t reason = STALE_REASONS; reason-- > 0;)
        if (found >> reason & 1)
            print_styled(stream, STYLE_DIM, "%s: %s", stale_reasons[reason].name, stale_reasons[reason].meaning);
}

void verdict_print_counts(const Verdict *verdict, const char *before, Style style, FILE *stream) {
    print_styled(stream, style, "%sFrames: %s. Violations: %s. Stale pixels: %s, of which unexplained: %s.", before,
                 number_text_grouped((double)verdict->frames).text,
                 number_text_grouped((double)verdict->violations).text,
                 number_text_grouped((double)verdict->stale_pixels).text,
                 number_text_grouped((double)verdict->unexplained_pixels).text);
}

void verdict_print(const Verdict *verdict, const char *before_counts, FILE *stream) {
    print_staleness(verdict, UINT32_MAX, stream);
    print_violations(verdict, stream);
    fprintf(stream, "At %s.\n", run_setup_text(verdict->setup).text);
    verdict_print_counts(verdict, before_counts, verdict_passed(verdict) ? STYLE_GOOD : STYLE_BAD, stream);
}

static void write_totals(JsonWriter *json, const char *key, const VerdictRow *rows) {
    json_begin_array(json, key);
    for (size_t i = 0; i < hmlenu(rows); i++) {
        const VerdictTotal *total = &rows[i].value;
        json_begin_object(json, NULL);
        if (total->rule) {
            json_write_text(json, "rule", total->rule);
        } else {
            json_write_text(json, "reason", stale_reasons[total->reason].name);
            json_write_text(json, "instance", total->instance);
        }
        json_write_integer(json, total->rule ? "count" : "pixels", (int64_t)total->count);
        json_write_integer(json, "frames", (int64_t)total->frames);
        json_write_integer(json, "first_frame", total->first_frame);
        json_write_integer(json, "last_frame", total->last_frame);
        json_end_object(json);
    }
    json_end_array(json);
}

void verdict_write_counts(const Verdict *verdict, JsonWriter *json) {
    json_write_integer(json, "frames", (int64_t)verdict->frames);
    json_write_integer(json, "violations", (int64_t)verdict->violations);
    json_write_integer(json, "stale_pixels", (int64_t)verdict->stale_pixels);
    json_write_integer(json, "unexplained_pixels", (int64_t)verdict->unexplained_pixels);
}

void verdict_write_members(const Verdict *verdict, bool complete, JsonWriter *json) {
    json_write_bool(json, "passed", verdict_passed(verdict));
    json_write_bool(json, "complete", complete);
    run_setup_write_members(verdict->setup, json);
    verdict_write_counts(verdict, json);
    write_totals(json, "broken", verdict->broken);
    write_totals(json, "totals", verdict->stale);
    json_begin_array(json, "stale");
    for (size_t i = 0; i < arrlenu(verdict->entries); i++) {
        const StaleEntry *entry = &verdict->entries[i];
        json_begin_object(json, NULL);
        json_write_integer(json, "frame", entry->frame);
        json_write_integer(json, "pixels", (int64_t)entry->staleness.pixels);
        json_write_text(json, "reason", stale_reasons[entry->staleness.reason].name);
        json_write_text(json, "instance", entry->staleness.instance);
        json_end_object(json);
    }
    json_end_array(json);
}

void verdict_add_cases(const Verdict *verdict, const char *prefix, JunitCase **all) {
    bool accepted = verdict->stale_pixels > verdict->unexplained_pixels;
    JunitCase cases[] = {
        {"invariants", verdict->violations ? "an invariant is broken" : NULL, NULL},
        {"unexplained staleness", verdict->unexplained_pixels ? "cached shadows are wrong for no known reason" : NULL,
         NULL},
        {"accepted staleness", verdict->strict && accepted ? "cached shadows are out of date" : NULL, NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        size_t length;
        FILE *details = open_text_stream(&cases[i].details, &length);
        if (i == 0)
            print_violations(verdict, details);
        else
            print_staleness(verdict, i == 1 ? 1U << STALE_UNEXPLAINED : ~(1U << STALE_UNEXPLAINED), details);
        fclose(details);
        cases[i].name = format_text("%s%s", prefix, cases[i].name);
        arrput(*all, cases[i]);
    }
}

void verdict_cases_free(JunitCase *cases) {
    for (size_t i = 0; i < arrlenu(cases); i++) {
        free((char *)cases[i].name);
        free(cases[i].details);
    }
    arrfree(cases);
}
