#include "stats/engine_csv.h"

#include "base/csv.h"
#include "base/memory.h"
#include "base/text.h"
#include "stats/capture.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

// What a column can hold, besides a counter.
enum { FIELD_FRAME = COUNTER_COUNT, FIELD_HASH, FIELD_COUNT };
enum { MAX_LISTED_COLUMNS = 100 };

// The columns of Unreal's capture whose meaning is known.
static const char *const capture_headings[COUNTER_COUNT] = {
    [COUNTER_PAGES_REQUESTED] = "VSM/REQUESTED_THIS_FRAME_PAGES",
    [COUNTER_PAGES_INITIALIZED] = "VSM/NUM_PAGES_TO_CLEAR",
    [COUNTER_LRU_FREE] = "VSM/FreePages", // with the retained pages, which the engine may hand out too
    [COUNTER_MAPS_FULL] = "VSM/FullCount",
    [COUNTER_MAPS_SINGLE_PAGE] = "VSM/SinglePageCount",
    [COUNTER_NON_NANITE_TOTAL] = "VSM/NON_NANITE_INSTANCES_TOTAL",
    [COUNTER_NON_NANITE_DRAWN] = "VSM/NON_NANITE_INSTANCES_DRAWN",
    [COUNTER_TIME_SHADOW_MS] = CAPTURE_SHADOW_TIME,
};

struct EngineCsv {
    Csv *csv;
    size_t columns[FIELD_COUNT];
    CounterSet set;
    int64_t frame_offset, previous_frame, rows;
    bool is_capture;
    char *unused;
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

static size_t default_column(const EngineCsv *table, int field) {
    if (!table->is_capture)
        return csv_column_headed(table->csv, field_name(field));
    return field < COUNTER_COUNT && capture_headings[field] ? csv_column_headed(table->csv, capture_headings[field])
                                                            : NO_COLUMN;
}

// A column that --map gives to one counter no longer stands for the counter of its own name.
static bool find_columns(EngineCsv *table, char *const renamed[FIELD_COUNT], bool needs_time, Error *error) {
    for (int field = 0; field < FIELD_COUNT; field++) {
        table->columns[field] = renamed[field] ? csv_column_headed(table->csv, renamed[field]) : NO_COLUMN;
        if (renamed[field] && table->columns[field] == NO_COLUMN)
            return fail_input(error, "there is no column '%s'%s", renamed[field],
                              needs_time ? "; --time-column names the one with the time" : ", which --map names");
    }
    bool has_counter = false;
    for (int field = 0; field < FIELD_COUNT; field++) {
        size_t column = default_column(table, field);
        if (!renamed[field] && (field == FIELD_FRAME || !is_used(table, column)))
            table->columns[field] = column;
        if (field < COUNTER_COUNT)
            has_counter |= table->set.has[field] = table->columns[field] != NO_COLUMN;
    }
    table->set.depth_hash = table->columns[FIELD_HASH] != NO_COLUMN;
    return has_counter || fail_input(error, "no column is named like a counter; %suse --map 'COLUMN=pages.requested'",
                                     table->is_capture ? "capture with -csvCategories=VSM, or " : "");
}

static void list_unused(EngineCsv *table) {
    size_t length = 0;
    FILE *stream = open_text_stream(&table->unused, &length);
    for (size_t column = 0, listed = 0; column < csv_column_count(table->csv); column++) {
        const char *heading = csv_heading(table->csv, column);
        if (is_used(table, column) || !*heading || strcasecmp(heading, "mark") == 0 ||
            (table->is_capture && !text_starts_with(heading, "VSM/")))
            continue;
        if (listed < MAX_LISTED_COLUMNS)
            fprintf(stream, "%s%s", listed ? ", " : "", heading);
        if (listed++ == MAX_LISTED_COLUMNS)
            fputs(" and more", stream);
    }
    fclose(stream);
}

// The heading is the first row that names the frame or a counter.
static Csv *open_plain_table(CsvSource source, char *const renamed[FIELD_COUNT], bool needs_time, Error *error) {
    char *names = NULL;
    size_t length = 0;
    FILE *stream = open_text_stream(&names, &length);
    for (int field = 0; field < FIELD_COUNT; field++) {
        char *name = csv_name_of(renamed[field] ? renamed[field] : field_name(field));
        if (*name)
            fprintf(stream, "%s|", name);
        free(name);
    }
    fclose(stream);
    const char *wanted = needs_time ? "the time's column; name it with --time-column"
                                    : "a counter's name; use --map 'COLUMN=pages.requested'";
    Csv *csv = csv_open_source(source, &(CsvLayout){.required = {names}, .wanted = wanted}, error);
    free(names);
    return csv;
}

static bool open_table(EngineCsv *table, const char *path, char *const renamed[FIELD_COUNT], bool needs_time,
                       Error *error) {
    CsvSource source;
    if (!csv_source(path, &source, error))
        return false;
    table->is_capture = capture_recognize(source);
    table->csv = table->is_capture ? capture_open(source, error) : open_plain_table(source, renamed, needs_time, error);
    if (!table->csv)
        return false;
    if (!find_columns(table, renamed, needs_time, error))
        return csv_fail(table->csv, error);
    list_unused(table);
    return true;
}

EngineCsv *engine_csv_open(const char *path, const EngineCsvOptions *options, Error *error) {
    EngineCsv *table = NEW(EngineCsv);
    table->frame_offset = options->frame_offset;
    table->previous_frame = INT64_MIN;
    char *renamed[FIELD_COUNT] = {0};
    renamed[COUNTER_TIME_SHADOW_MS] = options->time_column ? copy_text(options->time_column) : NULL;
    bool ok = true;
    for (size_t i = 0; ok && i < arrlenu(options->renames); i++)
        ok = apply_rename(options->renames[i], renamed, error);
    ok = ok && open_table(table, path, renamed, options->time_column, error);
    for (int field = 0; field < FIELD_COUNT; field++)
        free(renamed[field]);
    if (ok)
        return table;
    engine_csv_close(table);
    return NULL;
}

void engine_csv_close(EngineCsv *table) {
    if (!table)
        return;
    csv_close(table->csv);
    free(table->unused);
    free(table);
}

static bool read_frame_number(EngineCsv *table, FrameStats *frame, Error *error) {
    double number = (double)table->rows++;
    if (table->columns[FIELD_FRAME] != NO_COLUMN && !csv_count(table->csv, table->columns[FIELD_FRAME], &number, error))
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

static bool read_counter(EngineCsv *table, FrameStats *frame, CounterId id, Error *error) {
    bool is_count = counter_table[id].scale == 1;
    double value = 0;
    frame->counters[id] = NO_VALUE;
    if (table->is_capture && !*csv_cell(table->csv, table->columns[id]))
        return true;
    if (!(is_count ? csv_count : csv_number)(table->csv, table->columns[id], &value, error))
        return false;
    if (id == COUNTER_TIME_SHADOW_MS && table->is_capture && value == 0) // it has not come back from the GPU
        return true;
    // The profiler keeps counts as floats, and its free pages go below 0 when the pool overflows.
    if (table->is_capture && is_count)
        value = fmax(0, round(value));
    return counter_store(frame, id, value, error) || csv_fail(table->csv, error);
}

static bool read_row(EngineCsv *table, FrameStats *frame, Error *error) {
    *frame = (FrameStats){0};
    if (!read_frame_number(table, frame, error))
        return false;
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        if (table->set.has[id] && !read_counter(table, frame, id, error))
            return false;
    if (!table->set.depth_hash || hash_parse(csv_cell(table->csv, table->columns[FIELD_HASH]), &frame->depth_hash))
        return true;
    error_set(error, STATUS_BAD_INPUT, DEPTH_HASH_NAME " must be up to 16 hex digits");
    return csv_fail(table->csv, error);
}

ReadStatus engine_csv_next(EngineCsv *table, FrameStats *frame, Error *error) {
    CsvStatus status = (table->is_capture ? capture_next : csv_next)(table->csv, error);
    if (status == CSV_END)
        return READ_END;
    return status == CSV_ROW && read_row(table, frame, error) ? READ_FRAME : READ_FAILED;
}

const CounterSet *engine_csv_counters(const EngineCsv *table) {
    return &table->set;
}

bool engine_csv_is_capture(const EngineCsv *table) {
    return table->is_capture;
}

const char *engine_csv_heading(const EngineCsv *table, CounterId id) {
    return csv_heading(table->csv, table->columns[id]);
}

const char *engine_csv_unused_columns(const EngineCsv *table) {
    return table->unused;
}

bool engine_csv_read_table(const char *path, const EngineCsvOptions *options, FrameTable *frames, Error *error) {
    EngineCsv *table = engine_csv_open(path, options, error);
    if (!table)
        return false;
    frames->set = table->set;
    FrameStats frame;
    ReadStatus status;
    while ((status = engine_csv_next(table, &frame, error)) == READ_FRAME)
        frame_table_add(frames, &frame);
    engine_csv_close(table);
    return status == READ_END;
}
