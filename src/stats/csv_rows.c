#include "stats/csv_rows.h"

#include "base/text.h"
#include "stats/frame_line.h"

#include <inttypes.h>

void csv_write_heading(FILE *stream, const CounterSet *columns) {
    fputs("frame,mark", stream);
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        if (columns->has[id])
            fprintf(stream, ",%s", counter_table[id].full_name);
    fputs(columns->depth_hash ? "," DEPTH_HASH_NAME "\n" : "\n", stream);
}

void csv_write_frame(FILE *stream, const CounterSet *columns, const CounterSet *recorded, const FrameStats *frame) {
    fprintf(stream, "%" PRId64 ",", frame->frame);
    if (frame->mark)
        text_write(stream, frame->mark, ESCAPE_CSV);
    char row[(COUNTER_COUNT + 1) * (MAX_VALUE_TEXT + 1)];
    char *out = row;
    for (CounterId id = 0; id < COUNTER_COUNT; id++) {
        if (!columns->has[id])
            continue;
        *out++ = ',';
        if (recorded->has[id])
            out = counter_format(out, id, frame->counters[id]);
    }
    if (columns->depth_hash)
        *out++ = ',';
    if (columns->depth_hash && recorded->depth_hash)
        out += sprintf(out, "%016" PRIx64, frame->depth_hash);
    *out++ = '\n';
    fwrite(row, 1, (size_t)(out - row), stream);
}
