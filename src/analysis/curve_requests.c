#include "analysis/curve.h"

#include "base/csv.h"
#include "base/memory.h"

#include <inttypes.h>
#include <string.h>

// Digits only: a spreadsheet rounds a 64-bit id to 1.23457E+18, which would silently join different pages.
static bool read_whole_number(const Csv *csv, size_t column, uint64_t limit, uint64_t *number, Error *error) {
    const char *cell = csv_cell(csv, column);
    const char *next = cell;
    uint64_t value = 0;
    for (; *next >= '0' && *next <= '9'; next++) {
        unsigned digit = (unsigned)(*next - '0');
        if (value >= UINT64_MAX / 10 && (value > UINT64_MAX / 10 || digit > UINT64_MAX % 10))
            break;
        value = value * 10 + digit;
    }
    *number = value;
    if (next > cell && (!*next || (strcmp(next, ".0") == 0 && value < UINT64_C(1) << 53)) && value <= limit)
        return true;
    error_set(error, STATUS_BAD_INPUT, "%s: '%s' is not a whole number from 0 to %" PRIu64 " in plain digits",
              csv_heading(csv, column), cell, limit);
    return csv_fail(csv, error);
}

typedef struct {
    RequestFrameHandler *handle;
    void *context;
    uint64_t *pages; // stb_ds; of the current frame
} Delivery;

static bool deliver(Delivery *delivery, uint64_t frame, Error *error) {
    RequestFrame requests = {
        .frame = (int64_t)frame, .requested = delivery->pages, .requested_count = arrlenu(delivery->pages)};
    arrclear(delivery->pages);
    return requests.requested_count == 0 || delivery->handle(delivery->context, &requests, error);
}

static bool read_rows(Csv *csv, uint64_t frame_limit, Delivery *delivery, Error *error) {
    size_t frame_column = csv_column(csv, "frame");
    size_t page_column = csv_column(csv, "page");
    uint64_t first = 0;
    uint64_t current = 0;
    CsvStatus status;
    while ((status = csv_next(csv, error)) == CSV_ROW) {
        uint64_t frame;
        uint64_t page;
        if (!read_whole_number(csv, frame_column, (UINT64_C(1) << 53) - 1, &frame, error) ||
            !read_whole_number(csv, page_column, UINT64_MAX, &page, error))
            return false;
        if (!delivery->pages)
            first = current = frame;
        if (frame < current) {
            error_set(error, STATUS_BAD_INPUT, "frame %" PRIu64 " follows frame %" PRIu64 "; sort the rows by frame",
                      frame, current);
            return csv_fail(csv, error);
        }
        if (frame - first >= frame_limit)
            break;
        if (frame > current && !deliver(delivery, current, error))
            return false;
        current = frame;
        arrput(delivery->pages, page);
    }
    return status != CSV_FAILED && deliver(delivery, current, error);
}

bool requests_file_read(const char *path, uint64_t frame_limit, RequestFrameHandler *handle, void *context,
                        Error *error) {
    Csv *csv = csv_open(path, &(CsvLayout){.required = {"frame", "page"}}, error);
    Delivery delivery = {handle, .context = context};
    bool ok = csv && read_rows(csv, frame_limit, &delivery, error);
    arrfree(delivery.pages);
    csv_close(csv);
    return ok;
}
