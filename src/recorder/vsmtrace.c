#include "vsmtrace.h"

#include "decimal.h"
#include "platform.h"
#include "sink.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// A batch is handed over at this size, within a frame if need be: several lines may share a frame.
#define BATCH_BYTES ((size_t)1 << 20)
#define MOVES_PER_EVENT 16384
#define INTEGER_LIMIT (INT64_C(1) << 53)

// What is open at the end of the batch. Each includes those before it.
typedef enum { OPEN_NOTHING, OPEN_LINE, OPEN_EVENT, OPEN_OBJECT } Nesting;

struct VsmTrace {
    Sink *sink;
    FILE *own_file; // NULL for the caller's stream
    Batch batch;
    Nesting open;
    bool object_is_empty;
    bool skipping_event; // it was refused, and so are its fields
    int64_t frame;
    double time;       // NAN unless the caller gave it
    bool frame_begun;  // `frame` is one that the trace has
    bool frame_listed; // a line has its number
    uint32_t flush_frames, unflushed_frames;
    char error[256];
};

static void complain(VsmTrace *trace, const char *subject, const char *problem) {
    if (!trace->error[0]) {
        snprintf(trace->error, sizeof trace->error, "frame %s: %.100s: %s", vsmtrace_id((uint64_t)trace->frame).text,
                 subject ? subject : "NULL", problem);
    }
}

// Looks at the bits, because an engine may compile this file with fast maths.
static bool all_finite(const double *values, size_t count) {
    uint64_t overflow = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        overflow |= (bits & (UINT64_C(0x7ff) << 52)) + (UINT64_C(1) << 52);
    }
    return overflow >> 63 == 0;
}

HOT_PATH void put(VsmTrace *trace, const char *json) {
    batch_put_json(&trace->batch, json);
}

HOT_PATH void put_array(VsmTrace *trace, NumberType type, const void *values, size_t count) {
    put(trace, "[");
    batch_put_numbers(&trace->batch, type, values, count);
    put(trace, "]");
}

static void put_double(VsmTrace *trace, double value) {
    batch_put_numbers(&trace->batch, NUMBERS_DOUBLE, &value, 1);
}

static void close_to(VsmTrace *trace, Nesting level) {
    for (; trace->open > level; trace->open--) {
        if (trace->open == OPEN_LINE) {
            put(trace, "]}\n");
        } else {
            put(trace, "}");
        }
    }
}

static void open_line(VsmTrace *trace) {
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
        open_line(trace);
    }
    close_to(trace, OPEN_NOTHING);
}

static void submit(VsmTrace *trace) {
    list_frame(trace);
    vsmtrace_sink_submit(trace->sink, &trace->batch);
    trace->unflushed_frames = 0;
}

static void put_header(VsmTrace *trace, const VsmTraceOptions *options) {
    static const char *const spaces[] = {"gltf", "unreal", "unity"};
    uint32_t resolution[] = {options->width ? options->width : 1920, options->height ? options->height : 1080};
    put(trace, "{\"format\":\"vsmsim-trace\",\"version\":1,\"space\":");
    vsmtrace_batch_put_string(&trace->batch, spaces[options->space]);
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
    submit(trace);
    return trace;
}

VsmTrace *vsmtrace_open(const char *path, const VsmTraceOptions *options) {
    errno = EINVAL;
    FILE *file = path ? create_file(path) : NULL;
    if (!file) {
        return NULL;
    }
    setvbuf(file, NULL, _IONBF, 0); // a buffer would split a batch into several writes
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
        submit(trace);
        vsmtrace_sink_drain(trace->sink);
    }
    return !vsmtrace_error(trace);
}

bool vsmtrace_close(VsmTrace *trace) {
    if (!trace) {
        return false;
    }
    submit(trace);
    bool succeeded = vsmtrace_sink_close(trace->sink) == 0 && !trace->error[0];
    if (trace->own_file && fclose(trace->own_file) != 0) {
        succeeded = false;
    }
    free(trace->batch.bytes);
    free(trace);
    return succeeded;
}

static void start_frame(VsmTrace *trace, int64_t frame, double seconds) {
    if (frame < trace->frame || frame >= INTEGER_LIMIT) {
        complain(trace, "vsmtrace_frame", "the number falls, or is 2^53 or more");
        return;
    }
    close_to(trace, OPEN_NOTHING);
    bool is_first = !trace->frame_begun;
    if (!is_first && frame > trace->frame &&
        (++trace->unflushed_frames >= trace->flush_frames || trace->batch.length >= BATCH_BYTES / 4)) {
        submit(trace);
    }
    trace->frame_listed &= frame == trace->frame;
    trace->frame_begun = true;
    trace->frame = frame;
    trace->time = seconds;
    if (is_first || all_finite(&seconds, 1)) {
        open_line(trace);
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
            complain(trace, "time", "not a finite number");
        }
    }
}

VsmTraceId vsmtrace_id(uint64_t number) {
    VsmTraceId id;
    *vsmtrace_print_integer(id.text, number) = '\0';
    return id;
}

// Starts an event, or refuses it and its fields.
HOT_PATH bool start_event(VsmTrace *trace, const char *op, bool arguments_given) {
    if (!trace) {
        return false;
    }
    bool follows_event = trace->open >= OPEN_EVENT;
    trace->skipping_event = !arguments_given;
    if (!arguments_given) {
        complain(trace, op, "an argument is NULL");
        return false;
    }
    close_to(trace, OPEN_LINE);
    if (trace->batch.length >= BATCH_BYTES) {
        submit(trace);
    }
    if (trace->open == OPEN_NOTHING) {
        open_line(trace);
    } else if (follows_event) {
        put(trace, ",");
    }
    put(trace, "{\"op\":\"");
    put(trace, op);
    put(trace, "\"");
    trace->open = OPEN_EVENT;
    return true;
}

// Writes what comes before the name, or refuses the field.
HOT_PATH bool admit_field(VsmTrace *trace, const char *name) {
    if (!trace || trace->skipping_event) {
        return false;
    }
    if (!name || trace->open < OPEN_EVENT) {
        complain(trace, name, "a field needs a name, and an event to belong to");
        return false;
    }
    if (trace->open == OPEN_EVENT || !trace->object_is_empty) {
        put(trace, ",");
    }
    trace->object_is_empty = false;
    return true;
}

static bool start_field(VsmTrace *trace, const char *name) {
    if (!admit_field(trace, name)) {
        return false;
    }
    vsmtrace_batch_put_string(&trace->batch, name);
    put(trace, ":");
    return true;
}

// For this file's own names, which need no escapes and so compile to a few stores.
HOT_PATH bool start_own_field(VsmTrace *trace, const char *name) {
    if (!admit_field(trace, name)) {
        return false;
    }
    put(trace, "\"");
    put(trace, name);
    put(trace, "\":");
    return true;
}

HOT_PATH bool admit_numbers(VsmTrace *trace, const char *name, const double *values, size_t count) {
    if (trace && !(values && all_finite(values, count))) {
        complain(trace, name, "not a finite number");
        return false;
    }
    return true;
}

HOT_PATH void put_own_numbers(VsmTrace *trace, const char *name, const double *values, size_t count) {
    if (admit_numbers(trace, name, values, count) && start_own_field(trace, name)) {
        put_array(trace, NUMBERS_DOUBLE, values, count);
    }
}

void vsmtrace_numbers(VsmTrace *trace, const char *name, const double *values, size_t count) {
    if (admit_numbers(trace, name, values, count) && start_field(trace, name)) {
        put_array(trace, NUMBERS_DOUBLE, values, count);
    }
}

void vsmtrace_number(VsmTrace *trace, const char *name, double value) {
    if (admit_numbers(trace, name, &value, 1) && start_field(trace, name)) {
        put_double(trace, value);
    }
}

void vsmtrace_vector(VsmTrace *trace, const char *name, double x, double y, double z) {
    vsmtrace_numbers(trace, name, (double[]){x, y, z}, 3);
}

void vsmtrace_position(VsmTrace *trace, double x, double y, double z) {
    put_own_numbers(trace, "position", (double[]){x, y, z}, 3);
}

void vsmtrace_rotation(VsmTrace *trace, double x, double y, double z, double w) {
    put_own_numbers(trace, "rotation", (double[]){x, y, z, w}, 4);
}

void vsmtrace_flag(VsmTrace *trace, const char *name, bool value) {
    if (start_field(trace, name)) {
        put(trace, value ? "true" : "false");
    }
}

void vsmtrace_text(VsmTrace *trace, const char *name, const char *value) {
    if (!start_field(trace, name)) {
        return;
    }
    if (value) {
        vsmtrace_batch_put_string(&trace->batch, value);
    } else {
        put(trace, "null");
    }
}

void vsmtrace_begin_object(VsmTrace *trace, const char *name) {
    vsmtrace_end_object(trace);
    if (start_field(trace, name)) {
        put(trace, "{");
        trace->open = OPEN_OBJECT;
        trace->object_is_empty = true;
    }
}

void vsmtrace_end_object(VsmTrace *trace) {
    if (trace) {
        close_to(trace, OPEN_EVENT);
    }
}

HOT_PATH void event_with_text(VsmTrace *trace, const char *op, const char *name, const char *text) {
    if (start_event(trace, op, text != NULL) && start_own_field(trace, name)) {
        vsmtrace_batch_put_string(&trace->batch, text);
    }
}

static void event_with_id_and_text(VsmTrace *trace, const char *op, const char *id, const char *name,
                                   const char *text) {
    event_with_text(trace, op, "id", text ? id : NULL);
    vsmtrace_text(trace, name, text);
}

void vsmtrace_mesh_shape(VsmTrace *trace, const char *id, const char *shape) {
    event_with_id_and_text(trace, "mesh", id, "shape", shape);
}

void vsmtrace_mesh_file(VsmTrace *trace, const char *id, const char *file) {
    event_with_id_and_text(trace, "mesh", id, "file", file);
}

void vsmtrace_scene(VsmTrace *trace, const char *id, const char *file) {
    event_with_id_and_text(trace, "scene", id, "file", file);
}

void vsmtrace_add(VsmTrace *trace, const char *id, const char *mesh) {
    event_with_id_and_text(trace, "add", id, "mesh", mesh);
}

void vsmtrace_update(VsmTrace *trace, const char *id) {
    event_with_text(trace, "update", "id", id);
}

void vsmtrace_remove(VsmTrace *trace, const char *id) {
    event_with_text(trace, "remove", "id", id);
}

void vsmtrace_remove_mesh(VsmTrace *trace, const char *id) {
    event_with_text(trace, "remove", "mesh", id);
}

void vsmtrace_mark(VsmTrace *trace, const char *label) {
    event_with_text(trace, "mark", "label", label);
}

void vsmtrace_light(VsmTrace *trace, const char *id, const char *type) {
    event_with_text(trace, "light", "id", id);
    if (type) {
        vsmtrace_text(trace, "type", type);
    }
}

void vsmtrace_camera(VsmTrace *trace) {
    start_event(trace, "camera", true);
}

void vsmtrace_set(VsmTrace *trace, const char *setting, const char *value) {
    start_event(trace, "set", setting && value);
    vsmtrace_begin_object(trace, "settings");
    vsmtrace_text(trace, setting, value);
    vsmtrace_end_object(trace);
}

static bool mesh_is_sound(const float *positions, size_t vertex_count, const uint32_t *indices, size_t triangle_count) {
    bool sound = true;
    for (size_t i = 0; i < 3 * vertex_count; i++) {
        sound &= all_finite(&(double){positions[i]}, 1);
    }
    for (size_t i = 0; i < 3 * triangle_count; i++) {
        sound &= indices[i] < vertex_count;
    }
    return sound;
}

void vsmtrace_mesh(VsmTrace *trace, const char *id, const float *positions, size_t vertex_count,
                   const uint32_t *indices, size_t triangle_count) {
    if (!start_event(trace, "mesh", id && (positions || !vertex_count) && (indices || !triangle_count))) {
        return;
    }
    if (!mesh_is_sound(positions, vertex_count, indices, triangle_count)) {
        // An empty mesh keeps the instances that name it valid.
        complain(trace, id, "a position is not finite, or an index is past the last vertex");
        vertex_count = triangle_count = 0;
    }
    vsmtrace_text(trace, "id", id);
    start_field(trace, "positions");
    put_array(trace, NUMBERS_FLOAT, positions, 3 * vertex_count);
    start_field(trace, "indices");
    put_array(trace, NUMBERS_UINT32, indices, 3 * triangle_count);
}

// How many moves, from the first on, can be written.
static size_t count_sound_moves(const uint64_t *ids, const double *positions, const double *rotations, size_t limit) {
    size_t count = 0;
    while (count < limit && ids[count] < (uint64_t)INTEGER_LIMIT && all_finite(positions + 3 * count, 3) &&
           (!rotations || all_finite(rotations + 4 * count, 4))) {
        count++;
    }
    return count;
}

static void put_moves(VsmTrace *trace, const uint64_t *ids, const double *positions, const double *rotations,
                      size_t count) {
    start_event(trace, "move", true);
    start_field(trace, "ids");
    put_array(trace, NUMBERS_UINT64, ids, count);
    start_field(trace, "positions");
    put_array(trace, NUMBERS_DOUBLE, positions, 3 * count);
    if (rotations) {
        start_field(trace, "rotations");
        put_array(trace, NUMBERS_DOUBLE, rotations, 4 * count);
    }
}

void vsmtrace_move(VsmTrace *trace, const uint64_t *ids, const double *positions, const double *rotations,
                   size_t count) {
    if (!trace || count == 0) {
        return;
    }
    if (!ids || !positions) {
        start_event(trace, "move", false);
        return;
    }
    for (size_t first = 0; first < count;) {
        const double *next_rotations = rotations ? rotations + 4 * first : NULL;
        size_t limit = count - first < MOVES_PER_EVENT ? count - first : MOVES_PER_EVENT;
        size_t sound = count_sound_moves(ids + first, positions + 3 * first, next_rotations, limit);
        if (sound > 0) {
            put_moves(trace, ids + first, positions + 3 * first, next_rotations, sound);
            first += sound;
        } else {
            complain(trace, vsmtrace_id(ids[first++]).text, "its move is not finite, or the id is 2^53 or more");
        }
    }
}
