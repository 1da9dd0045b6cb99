// Events and their fields.
#include "recording.h"

#define MOVES_PER_EVENT 16384

// Starts an event, or refuses it and its fields.
HOT_PATH bool start_event(VsmTrace *trace, const char *op, bool arguments_given) {
    if (!trace) {
        return false;
    }
    bool follows_event = trace->open >= OPEN_EVENT;
    trace->skipping_event = !arguments_given;
    if (!arguments_given) {
        vsmtrace_complain(trace, op, "an argument is NULL");
        return false;
    }
    close_to(trace, OPEN_LINE);
    if (trace->block.length >= BLOCK_BYTES) {
        vsmtrace_submit(trace);
    }
    if (trace->open == OPEN_NOTHING) {
        vsmtrace_open_line(trace);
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
        vsmtrace_complain(trace, name, "a field needs a name, and an event to belong to");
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
    vsmtrace_block_put_string(&trace->block, name);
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
        vsmtrace_complain(trace, name, "not a finite number");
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
        vsmtrace_block_put_string(&trace->block, value);
    } else {
        put(trace, "null");
    }
}

void vsmtrace_lods(VsmTrace *trace, const char *const *meshes, const double *screen_sizes, size_t count) {
    for (size_t i = 0; trace && i < count; i++) {
        if (!meshes || !meshes[i]) {
            vsmtrace_complain(trace, "lods", "an argument is NULL");
            return;
        }
    }
    if (count == 0 || !admit_numbers(trace, "lods", screen_sizes, count) || !start_own_field(trace, "lods")) {
        return;
    }
    put(trace, "[");
    for (size_t i = 0; i < count; i++) {
        put(trace, i > 0 ? ",{\"mesh\":" : "{\"mesh\":");
        vsmtrace_block_put_string(&trace->block, meshes[i]);
        put(trace, ",\"screen_size\":");
        put_double(trace, screen_sizes[i]);
        put(trace, "}");
    }
    put(trace, "]");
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
        vsmtrace_block_put_string(&trace->block, text);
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
        vsmtrace_complain(trace, id, "a position is not finite, or an index is past the last vertex");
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
            vsmtrace_complain(trace, vsmtrace_id(ids[first++]).text,
                              "its move is not finite, or the id is 2^53 or more");
        }
    }
}
