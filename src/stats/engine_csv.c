#include "stats/engine_csv.h"

#include "base/csv.h"
#include "base/memory.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

// What a column can hold, besides a counter.
enum { FIELD_FRAME = COUNTER_COUNT, FIELD_HASH, FIELD_COUNT };

struct EngineCsv {
    Csv *csv;
    size_t columns[FIELD_COUNT];
    CounterSet set;
    int64_t frame_offset, previous_frame;
    char unused[512];
};

static const char *field_name(int field) {
    if (field < COUNTER_COUNT)
        return counter_table[field].full_name;
    return field == FIELD_FRAME ? "frame" : DEPTH_HASH_NAME;
}

static int find_field(const char *name) {
    int field = 0;
    while (field < FIELD_COUNT && strcasecmp(field_name(field), name) != 0)
        field++;
    return field;
}

// Takes the two names in either order. A heading may hold '=' itself.
static bool apply_rename(const char *rename, char *headings[FIELD_COUNT], Error *error) {
    char *left = copy_text(rename);
    char *right = strrchr(left, '=');
    bool ok = right || fail_input(error, "--map takes COLUMN=COUNTER, not '%s'", rename);
    if (ok) {
        *right++ = '\0';
        right = text_trim(right);
        bool reversed = find_field(right) == FIELD_COUNT;
        int field = find_field(reversed ? text_trim(left) : right);
        ok = field < FIELD_COUNT ||
             fail_input(error, "--map: unknown counter %s%s", right, suggestion(counter_nearest(right)).text);
        if (ok) {
            free(headings[field]);
            headings[field] = copy_text(reversed ? right : text_trim(left));
        }
    }
    free(left);
    return ok;
}

static bool is_used(const EngineCsv *table, size_t column) {
    for (int field = 0; field < FIELD_COUNT; field++)
        if (table->columns[field] == column)
            return true;
    return false;
}

// A column that --map gives to one counter no longer stands for the counter of its own name.
static bool find_columns(EngineCsv *table, char *const renamed[FIELD_COUNT], Error *error) {
    for (int field = 0; field < FIELD_COUNT; field++) {
        table->columns[field] = renamed[field] ? csv_column_headed(table->csv, renamed[field]) : NO_COLUMN;
        if (renamed[field] && table->columns[field] == NO_COLUMN)
            return fail_input(error, "there is no column '%s', which --map names", renamed[field]);
    }
    bool has_counter = false;
    for (int field = 0; field < FIELD_COUNT; field++) {
        size_t column = csv_column_headed(table->csv, field_name(field));
        if (!renamed[field] && (field == FIELD_FRAME || !is_used(table, column)))
            table->columns[field] = column;
        if (field < COUNTER_COUNT)
            has_counter |= table->set.has[field] = table->columns[field] != NO_COLUMN;
    }
    table->set.depth_hash = table->columns[FIELD_HASH] != NO_COLUMN;
    return has_counter || fail_input(error, "no column is named like a counter; use --map 'COLUMN=pages.requested'");
}

static void list_unused(EngineCsv *table) {
    for (size_t column = 0; column < csv_column_count(table->csv); column++) {
        const char *heading = csv_heading(table->csv, column);
        size_t length = strlen(table->unused);
        if (!is_used(table, column) && *heading && strcasecmp(heading, "mark") != 0)
            snprintf(table->unused + length, sizeof table->unused - length, "%s%s", length ? ", " : "", heading);
    }
}

static bool open_table(EngineCsv *table, const char *path, char *const renamed[FIELD_COUNT], Error *error) {
    char *frame = csv_name_of(renamed[FIELD_FRAME] ? renamed[FIELD_FRAME] : field_name(FIELD_FRAME));
    table->csv = csv_open(path, &(CsvLayout){.required = {frame}}, error);
    free(frame);
    if (!table->csv)
        return false;
    if (!find_columns(table, renamed, error))
        return csv_fail(table->csv, error);
    list_unused(table);
    return true;
}

EngineCsv *engine_csv_open(const char *path, const EngineCsvOptions *options, Error *error) {
    EngineCsv *table = NEW(EngineCsv);
    table->frame_offset = options->frame_offset;
    table->previous_frame = INT64_MIN;
    char *renamed[FIELD_COUNT] = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < arrlenu(options->renames); i++)
        ok = apply_rename(options->renames[i], renamed, error);
    ok = ok && open_table(table, path, renamed, error);
    for (int field = 0; field < FIELD_COUNT; field++)
        free(renamed[field]);
    if (ok)
        return table;
    engine_csv_close(table);
    return NULL;
}

void engine_csv_close(EngineCsv *table) {
    if (table)
        csv_close(table->csv);
    free(table);
}

static bool read_frame_number(EngineCsv *table, FrameStats *frame, Error *error) {
    double number = 0;
    if (!csv_count(table->csv, table->columns[FIELD_FRAME], &number, error))
        return false;
    if (fabs(number) > 0x1p53 || number != floor(number))
        error_set(error, STATUS_BAD_INPUT, "a frame's number must be whole");
    else if ((int64_t)number <= table->previous_frame)
        error_set(error, STATUS_BAD_INPUT, "frame %.0f comes after frame %" PRId64 "; sort the rows, one to a frame",
                  number, table->previous_frame);
    else {
        table->previous_frame = (int64_t)number;
        frame->frame = table->previous_frame + table->frame_offset;
        return true;
    }
    return csv_fail(table->csv, error);
}

static bool read_row(EngineCsv *table, FrameStats *frame, Error *error) {
    *frame = (FrameStats){0};
    if (!read_frame_number(table, frame, error))
        return false;
    for (CounterId id = 0; id < COUNTER_COUNT; id++) {
        double value = 0;
        if (!table->set.has[id])
            continue;
        if (!(counter_table[id].scale == 1 ? csv_count : csv_number)(table->csv, table->columns[id], &value, error))
            return false;
        if (!counter_store(frame, id, value, error))
            return csv_fail(table->csv, error);
    }
    if (!table->set.depth_hash || hash_parse(csv_cell(table->csv, table->columns[FIELD_HASH]), &frame->depth_hash))
        return true;
    error_set(error, STATUS_BAD_INPUT, DEPTH_HASH_NAME " must be up to 16 hex digits");
    return csv_fail(table->csv, error);
}

ReadStatus engine_csv_next(EngineCsv *table, FrameStats *frame, Error *error) {
    CsvStatus status = csv_next(table->csv, error);
    if (status == CSV_END)
        return READ_END;
    return status == CSV_ROW && read_row(table, frame, error) ? READ_FRAME : READ_FAILED;
}

const CounterSet *engine_csv_counters(const EngineCsv *table) {
    return &table->set;
}

const char *engine_csv_unused_columns(const EngineCsv *table) {
    return table->unused;
}
