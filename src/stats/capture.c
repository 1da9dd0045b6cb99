#include "stats/capture.h"

#include "base/file.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

// Whoever trims a capture to a few columns may drop EVENTS.
#define TELLING_COLUMNS CAPTURE_EVENTS "|viewposx|gpushadowdepths|vsmfreepages|vsmrequestedthisframepages"
static const CsvLayout layout = {.required = {CAPTURE_FRAME_TIME, TELLING_COLUMNS}, .ragged = true};

// With fewer, a frame may well be as long as all before it: at a fixed frame rate the second is.
enum { LEAST_FRAMES_IN_TOTAL = 10 };

typedef enum { ROW_FRAME, ROW_HEADING, ROW_METADATA, ROW_CUT_OFF } RowKind;

// Metadata is keys in brackets, each followed by its value.
static bool is_key(const char *cell) {
    return cell[0] == '[' && text_ends_with(cell, "]");
}

static RowKind kind_of_row(const Csv *csv) {
    size_t frame_time = csv_column(csv, CAPTURE_FRAME_TIME);
    if (strcasecmp(csv_cell(csv, frame_time), csv_heading(csv, frame_time)) == 0)
        return ROW_HEADING;
    const char *events = csv_cell(csv, csv_column(csv, CAPTURE_EVENTS));
    if (text_starts_with(events, "[HasHeaderRowAtEnd]") || (is_key(events) && is_key(csv_cell(csv, 2))))
        return ROW_METADATA;
    // Its last number may have lost digits.
    return csv_row_has_line_end(csv) ? ROW_FRAME : ROW_CUT_OFF;
}

static bool has_events(const Csv *csv) {
    return csv_column(csv, CAPTURE_EVENTS) != NO_COLUMN;
}

bool capture_recognize(CsvSource source) {
    Csv *csv = csv_open_source(source, &layout, &(Error){0});
    // A table that numbers its rows is somebody's own.
    bool is_capture = csv && (has_events(csv) || csv_column(csv, "frame") == NO_COLUMN);
    csv_close(csv);
    return is_capture;
}

bool capture_is_file(const char *path) {
    return path_is_regular_file(path) && capture_recognize((CsvSource){path, path});
}

// Any other row would pass for a frame, and shift all that follow. `elapsed` is the sum of the frames before.
static bool check_frame(const Csv *csv, size_t index, double *elapsed, Error *error) {
    size_t column = csv_column(csv, CAPTURE_FRAME_TIME);
    double length;
    if (!*csv_cell(csv, column))
        error_set(error, STATUS_BAD_INPUT,
                  "the row has no FrameTime; a capture has one line for each frame, and no others");
    else if (!csv_number(csv, column, &length, error))
        return false;
    else if (index >= LEAST_FRAMES_IN_TOTAL && fabs(length - *elapsed) < 1e-7 * length)
        error_set(error, STATUS_BAD_INPUT, "the row is the total of those above it, and not a frame; remove it");
    else {
        *elapsed += length;
        return true;
    }
    return csv_fail(csv, error);
}

// Reads `scout` to its end, and gives `capture` the last heading.
static bool find_whole_heading(Csv *capture, Csv *scout, const char *name, Error *error) {
    RowKind last = ROW_FRAME;
    size_t widest = 0, frames = 0;
    double elapsed = 0;
    CsvStatus status;
    while ((status = csv_next(scout, error)) == CSV_ROW) {
        // Metadata that has lost its first column is known only by its place.
        RowKind kind = last == ROW_HEADING && !has_events(scout) ? ROW_METADATA : kind_of_row(scout);
        if (kind == ROW_FRAME && last != ROW_FRAME) {
            error_set(error, STATUS_BAD_INPUT,
                      "a frame after the capture's end: were two files joined, or was a row added?");
            return csv_fail(scout, error);
        }
        if (kind == ROW_FRAME && !check_frame(scout, frames++, &elapsed, error))
            return false;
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
    return status == CSV_ROW && kind_of_row(capture) != ROW_FRAME ? CSV_END : status;
}

bool capture_number(const Csv *capture, size_t column, double *number, Error *error) {
    *number = NAN;
    return !*csv_cell(capture, column) || csv_number(capture, column, number, error);
}
