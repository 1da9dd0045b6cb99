#include "stats/capture.h"

#include "base/file.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

static const CsvLayout layout = {.required = {CAPTURE_EVENTS, CAPTURE_FRAME_TIME}, .ragged = true};

typedef enum { ROW_FRAME, ROW_HEADING, ROW_METADATA, ROW_CUT_OFF } RowKind;

// Metadata is keys in brackets, each followed by its value.
static bool is_key(const char *cell) {
    return cell[0] == '[' && text_ends_with(cell, "]");
}

static RowKind kind_of_row(const Csv *csv) {
    const char *events = csv_cell(csv, csv_column(csv, CAPTURE_EVENTS));
    if (strcasecmp(events, CAPTURE_EVENTS) == 0)
        return ROW_HEADING;
    if (text_starts_with(events, "[HasHeaderRowAtEnd]") || (is_key(events) && is_key(csv_cell(csv, 2))))
        return ROW_METADATA;
    // Its last number may have lost digits.
    return csv_row_has_line_end(csv) ? ROW_FRAME : ROW_CUT_OFF;
}

bool capture_recognize(CsvSource source) {
    Csv *csv = csv_open_source(source, &layout, &(Error){0});
    csv_close(csv);
    return csv;
}

bool capture_is_file(const char *path) {
    return path_is_regular_file(path) && capture_recognize((CsvSource){path, path});
}

// Reads `scout` to its end, and gives `capture` the last heading.
static bool find_whole_heading(Csv *capture, Csv *scout, const char *name, Error *error) {
    RowKind last = ROW_FRAME;
    size_t widest = 0;
    CsvStatus status;
    while ((status = csv_next(scout, error)) == CSV_ROW) {
        RowKind kind = kind_of_row(scout);
        if (kind == ROW_FRAME && last != ROW_FRAME) {
            error_set(error, STATUS_BAD_INPUT, "a frame after the capture's end: were two files joined?");
            return csv_fail(scout, error);
        }
        if (kind == ROW_FRAME && csv_cell_count(scout) > widest)
            widest = csv_cell_count(scout);
        if (kind == ROW_HEADING && csv_cell_count(scout) > csv_column_count(capture))
            csv_take_heading(capture, scout);
        if (kind == ROW_CUT_OFF && last == ROW_FRAME)
            warning("%s stops in the middle of a row, which is left out", name);
        last = kind;
    }
    if (status == CSV_END && widest > csv_column_count(capture))
        warning("%s was cut off before its whole heading, so the stats that appeared late have no names", name);
    return status == CSV_END;
}

Csv *capture_open(CsvSource source, Error *error) {
    Csv *capture = csv_open_source(source, &layout, error);
    Csv *scout = capture ? csv_open_source(source, &layout, error) : NULL;
    bool ok = scout && find_whole_heading(capture, scout, source.name, error);
    csv_close(scout);
    if (ok)
        return capture;
    csv_close(capture);
    return NULL;
}

CsvStatus capture_next(Csv *capture, Error *error) {
    CsvStatus status = csv_next(capture, error);
    if (status != CSV_ROW)
        return status;
    if (kind_of_row(capture) != ROW_FRAME)
        return CSV_END;
    // Any other row would pass for a frame without values, and shift all that follow.
    double length;
    return csv_number(capture, csv_column(capture, CAPTURE_FRAME_TIME), &length, error) ? CSV_ROW : CSV_FAILED;
}

bool capture_number(const Csv *capture, size_t column, double *number, Error *error) {
    *number = NAN;
    return !*csv_cell(capture, column) || csv_number(capture, column, number, error);
}
