// A trace's life: opening, frames, flushes and errors.
#include "recording.h"

#include "decimal.h"
#include "platform.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void vsmtrace_complain(VsmTrace *trace, const char *subject, const char *problem) {
    if (!trace->error[0]) {
        snprintf(trace->error, sizeof trace->error, "frame %s: %.100s: %s", vsmtrace_id((uint64_t)trace->frame).text,
                 subject ? subject : "NULL", problem);
    }
}

void vsmtrace_open_line(VsmTrace *trace) {
    put(trace, "{\"frame\":");
    put_double(trace, (double)trace->frame);
    if (all_finite(&trace->time, 1)) {
        put(trace, ",\"time\":");
        put_double(trace, trace->time);
    }
    put(trace, ",\"events\":[");
    trace->open = OPEN_LINE;
    trace->frame_begun = trace->frame_listed = true;
}

// A frame without events needs a line only if it is the file's first or last, or has its own time.
static void list_frame(VsmTrace *trace) {
    if (trace->frame_begun && !trace->frame_listed) {
        vsmtrace_open_line(trace);
    }
    close_to(trace, OPEN_NOTHING);
}

void vsmtrace_submit(VsmTrace *trace) {
    list_frame(trace);
    vsmtrace_sink_submit(trace->sink, &trace->block);
    trace->unflushed_frames = 0;
}

static void put_header(VsmTrace *trace, const VsmTraceOptions *options) {
    static const char *const spaces[] = {"gltf", "unreal", "unity"};
    uint32_t resolution[] = {options->width ? options->width : 1920, options->height ? options->height : 1080};
    put(trace, "{\"format\":\"vsmsim-trace\",\"version\":1,\"space\":");
    vsmtrace_block_put_string(&trace->block, spaces[options->space]);
    put(trace, ",\"resolution\":");
    put_array(trace, NUMBERS_UINT32, resolution, 2);
    put(trace, ",\"fps\":");
    put_double(trace, options->fps > 0 ? options->fps : 60);
    put(trace, "}\n");
}

VsmTrace *vsmtrace_open_stream(FILE *stream, bool compressed, const VsmTraceOptions *options) {
    static const VsmTraceOptions defaults = {0};
    options = options ? options : &defaults;
    if (!stream || (unsigned)options->space > VSMTRACE_SPACE_UNITY || !all_finite(&options->fps, 1) ||
        options->fps < 0) {
        errno = EINVAL;
        return NULL;
    }
    VsmTrace *trace = calloc(1, sizeof *trace);
    size_t queue_bytes = options->queue_bytes ? options->queue_bytes : (size_t)256 << 20;
    Sink *sink = trace ? vsmtrace_sink_open(stream, compressed, queue_bytes) : NULL;
    if (!sink) {
        free(trace);
        return NULL;
    }
    *trace = (VsmTrace){.sink = sink, .time = NAN, .flush_frames = options->flush_frames ? options->flush_frames : 60};
    put_header(trace, options);
    vsmtrace_submit(trace);
    return trace;
}

VsmTrace *vsmtrace_open(const char *path, const VsmTraceOptions *options) {
    errno = EINVAL;
    FILE *file = path ? create_file(path) : NULL;
    if (!file) {
        return NULL;
    }
    setvbuf(file, NULL, _IONBF, 0); // a buffer would split a block into several writes
    const char *extension = strrchr(path, '.');
    VsmTrace *trace = vsmtrace_open_stream(file, extension && strcmp(extension, ".zst") == 0, options);
    if (!trace) {
        int cause = errno;
        fclose(file);
        errno = cause;
        return NULL;
    }
    trace->own_file = file;
    return trace;
}

const char *vsmtrace_error(VsmTrace *trace) {
    if (!trace) {
        return "the trace is not open";
    }
    int failure = vsmtrace_sink_error(trace->sink);
    if (failure) {
        // It hides an earlier bad argument, which lost far less.
        snprintf(trace->error, sizeof trace->error, "cannot write the trace: %s", strerror(failure));
    }
    return trace->error[0] ? trace->error : NULL;
}

bool vsmtrace_flush(VsmTrace *trace) {
    if (trace) {
        vsmtrace_submit(trace);
        vsmtrace_sink_drain(trace->sink);
    }
    return !vsmtrace_error(trace);
}

bool vsmtrace_close(VsmTrace *trace) {
    if (!trace) {
        return false;
    }
    vsmtrace_submit(trace);
    bool succeeded = vsmtrace_sink_close(trace->sink) == 0 && !trace->error[0];
    if (trace->own_file && fclose(trace->own_file) != 0) {
        succeeded = false;
    }
    free(trace->block.bytes);
    free(trace);
    return succeeded;
}

static void start_frame(VsmTrace *trace, int64_t frame, double seconds) {
    if (frame < trace->frame || frame >= INTEGER_LIMIT) {
        vsmtrace_complain(trace, "vsmtrace_frame", "the number falls, or is 2^53 or more");
        return;
    }
    close_to(trace, OPEN_NOTHING);
    bool is_first = !trace->frame_begun;
    if (!is_first && frame > trace->frame &&
        (++trace->unflushed_frames >= trace->flush_frames || trace->block.length >= BLOCK_BYTES / 4)) {
        vsmtrace_submit(trace);
    }
    trace->frame_listed &= frame == trace->frame;
    trace->frame_begun = true;
    trace->frame = frame;
    trace->time = seconds;
    if (is_first || all_finite(&seconds, 1)) {
        vsmtrace_open_line(trace);
    }
}

void vsmtrace_frame(VsmTrace *trace, int64_t frame) {
    if (trace) {
        start_frame(trace, frame, NAN);
    }
}

void vsmtrace_frame_at(VsmTrace *trace, int64_t frame, double seconds) {
    if (trace) {
        start_frame(trace, frame, seconds);
        if (!all_finite(&seconds, 1)) {
            vsmtrace_complain(trace, "time", "not a finite number");
        }
    }
}

VsmTraceId vsmtrace_id(uint64_t number) {
    VsmTraceId id;
    *vsmtrace_print_integer(id.text, number) = '\0';
    return id;
}
