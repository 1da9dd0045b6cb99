// libvsmtrace: records an engine's scene and camera as a trace that vsmsim replays.
//
// A call such as vsmtrace_add() starts an event, and the field calls that follow it fill that event in. Calls copy
// their arguments and return; another thread formats, compresses and writes. Text is UTF-8.
// Use a VsmTrace from one thread at a time. Every call accepts a NULL trace, and then records nothing.
#ifndef VSMTRACE_H
#define VSMTRACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct VsmTrace VsmTrace;

typedef enum {
    VSMTRACE_SPACE_GLTF,   // metres, +Y up, right-handed, looking along -Z
    VSMTRACE_SPACE_UNREAL, // centimetres, +Z up, left-handed, looking along +X
    VSMTRACE_SPACE_UNITY,  // metres, +Y up, left-handed, looking along +Z
} VsmTraceSpace;

// Zero selects each default.
typedef struct {
    VsmTraceSpace space;
    uint32_t width, height; // 1920 x 1080
    double fps;             // 60
    uint32_t flush_frames;  // 60: after this many frames the other thread writes, and the caller does not wait
    size_t queue_bytes;     // 256 MiB: with this much still to be written, the caller waits for the disk
} VsmTraceOptions;

// A path that ends in ".zst" is compressed. `options` may be NULL. On failure the result is NULL, and errno says why.
VsmTrace *vsmtrace_open(const char *path, const VsmTraceOptions *options);
// The same for a binary stream, such as a pipe. It stays open, and is the trace's alone until vsmtrace_close().
VsmTrace *vsmtrace_open_stream(FILE *stream, bool compressed, const VsmTraceOptions *options);
// Waits until the operating system has all that was recorded, which then outlives a crash of this process.
// Ends the current event. False if vsmtrace_error() has something to say.
bool vsmtrace_flush(VsmTrace *trace);
// Flushes, and frees the trace.
bool vsmtrace_close(VsmTrace *trace);
// The first failure, or NULL. After a bad argument, only that field or move is left out and recording goes on.
// After a failure of the disk or of memory nothing more is recorded. Valid until vsmtrace_close().
const char *vsmtrace_error(VsmTrace *trace);

// Starts a frame. Numbers never fall. Events before the first call belong to frame 0.
void vsmtrace_frame(VsmTrace *trace, int64_t frame);
// The same with the engine's clock, for an uneven frame rate.
void vsmtrace_frame_at(VsmTrace *trace, int64_t frame, double seconds);

// An integer below 2^53 as an id: vsmtrace_remove(trace, vsmtrace_id(7).text).
typedef struct {
    char text[24];
} VsmTraceId;
VsmTraceId vsmtrace_id(uint64_t number);

// Events.

// `shape` is "box", "plane" or "sphere".
void vsmtrace_mesh_shape(VsmTrace *trace, const char *id, const char *shape);
// `file` is a glTF file; its path is relative to the trace.
void vsmtrace_mesh_file(VsmTrace *trace, const char *id, const char *file);
// Three positions a vertex and three indices a triangle.
void vsmtrace_mesh(VsmTrace *trace, const char *id, const float *positions, size_t vertex_count,
                   const uint32_t *indices, size_t triangle_count);
void vsmtrace_remove_mesh(VsmTrace *trace, const char *id);
void vsmtrace_scene(VsmTrace *trace, const char *id, const char *file);
void vsmtrace_add(VsmTrace *trace, const char *id, const char *mesh);
void vsmtrace_update(VsmTrace *trace, const char *id);
// Removes an instance, a light or a scene.
void vsmtrace_remove(VsmTrace *trace, const char *id);
// `type` is "directional", "spot", "point" or "rect", or NULL when changing a light.
void vsmtrace_light(VsmTrace *trace, const char *id, const char *type);
void vsmtrace_camera(VsmTrace *trace);

// Events that take no fields.

// Three positions an id, and four rotations (x, y, z, w) an id unless `rotations` is NULL.
void vsmtrace_move(VsmTrace *trace, const uint64_t *ids, const double *positions, const double *rotations,
                   size_t count);
void vsmtrace_set(VsmTrace *trace, const char *setting, const char *value);
void vsmtrace_mark(VsmTrace *trace, const char *label);

// Fields of the current event, each at most once. `name` is the trace format's, such as "range" or "cast_shadow".

void vsmtrace_position(VsmTrace *trace, double x, double y, double z);
void vsmtrace_rotation(VsmTrace *trace, double x, double y, double z, double w);
void vsmtrace_vector(VsmTrace *trace, const char *name, double x, double y, double z);
void vsmtrace_number(VsmTrace *trace, const char *name, double value);
void vsmtrace_numbers(VsmTrace *trace, const char *name, const double *values, size_t count);
void vsmtrace_flag(VsmTrace *trace, const char *name, bool value);
// NULL is written as null, which stops an "animation", for one.
void vsmtrace_text(VsmTrace *trace, const char *name, const char *value);
// A mesh's "lods": the ids of meshes that were recorded before it, and falling screen sizes.
void vsmtrace_lods(VsmTrace *trace, const char *const *meshes, const double *screen_sizes, size_t count);
// The fields between these two are members of an object such as "wpo" or "dof".
void vsmtrace_begin_object(VsmTrace *trace, const char *name);
void vsmtrace_end_object(VsmTrace *trace);

#ifdef __cplusplus
}
#endif
#endif
