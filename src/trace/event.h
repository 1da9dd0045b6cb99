// A trace's records once parsed: checked, and converted to glTF space, metres and radians.
#pragma once

#include "base/error.h"
#include "trace/limits.h"
#include "trace/space.h"

#include <stddef.h>
#include <stdint.h>

typedef enum {
    OP_MESH,
    OP_SCENE,
    OP_ADD,
    OP_UPDATE,
    OP_MOVE,
    OP_REMOVE,
    OP_LIGHT,
    OP_CAMERA,
    OP_SET,
    OP_MARK,
    OP_COUNT,
} Op;

typedef enum {
#define FIELD(symbol, ...) FIELD_##symbol,
#include "trace/fields.def"
#undef FIELD
    FIELD_COUNT
} FieldId;

// A bit for each FieldId. Arenas align to 8 bytes.
__extension__ typedef unsigned __int128 FieldSet __attribute__((aligned(8)));
#define BIT(symbol) ((FieldSet)1 << FIELD_##symbol)
#define TRANSFORM_FIELDS (BIT(POSITION) | BIT(ROTATION) | BIT(SCALE) | BIT(MATRIX))

// Two ids are the same when their 128-bit hashes are, so that finding one never touches its text.
typedef struct {
    uint64_t low, high;
} IdKey;

typedef struct {
    IdKey key;
    const char *text;
} Id;

static inline bool id_key_equal(IdKey a, IdKey b) {
    return a.low == b.low && a.high == b.high;
}

Id id_from_text(const char *text, size_t length);

typedef struct {
    const void *items;
    size_t count;
} List;

// Neither is checked here.
typedef struct {
    const char *name, *value;
} SettingText;

typedef struct {
    const char *name; // or NULL, and then the index counts
    int32_t index;    // -1 for no animation
} ClipChoice;

// All zero for `"wpo": null`.
typedef struct {
    FieldSet given;
    double amplitude, frequency, disable_distance, bounds;
    bool always_evaluate;
} WindFields;

// All zero for `"dof": null`.
typedef struct {
    FieldSet given;
    double focus, blur;
} DofFields;

// One item of a mesh's `lods`.
typedef struct {
    Id mesh;
    double screen_size;
} LodFields;

// By value, then NULL.
extern const char *const INVALIDATION_NAMES[], *const SURFACE_NAMES[];

// Choices such as `surface` hold the values of the enums in scene/scene.h and assets/mesh.h.
typedef struct {
    Id mesh;
    const char *group; // NULL for the default
    const WindFields *wind;
    ClipChoice animation;
    double draw_distance; // 0 for none
    uint32_t invalidation, surface, resident_lod;
    bool nanite, cast_shadow, cast_hidden_shadow, visible, deforming, auto_lods;
} InstanceFields;

typedef struct {
    uint32_t shape;
    bool two_sided;
    List indices;   // three uint32_t each
    List ids;       // Id
    List positions; // Vec3
    List rotations; // Quat
    List lods;      // LodFields, by falling screen size
} ArrayFields;

typedef struct {
    uint32_t type;
    bool cast_shadow;
    const char *group; // NULL for the default
    Vec3 direction;    // unit length
    double range, cone, size[2], source_radius, source_angle, lod_bias;
    double draw_distance; // 0 for none
} LightFields;

typedef struct {
    Vec3 look_at;
    const DofFields *dof;
    double fov, near, ortho_width;
    uint32_t view, viewport[4];
    bool cut, active;
} CameraFields;

// A field that is not in `given` is zero. A `rotator` is given as the rotation.
typedef struct {
    FieldSet given;
    Op op;
    uint32_t column; // in bytes from 1
    Id id;
    const char *file;
    Vec3 position;
    Quat rotation; // unit length
    Vec3 scale;
    const Affine *matrix;
    union {
        InstanceFields instance; // add, update, remove, scene
        ArrayFields arrays;      // mesh, move
        LightFields light;
        CameraFields camera;
        List settings; // SettingText
        const char *label;
    };
} Event;

typedef struct TraceHeader {
    uint32_t resolution[2];
    double fps;
    uint32_t space; // a Space
    List settings;  // SettingText
    uint64_t number, hash;
} TraceHeader;

#define NO_FRAME UINT32_MAX

typedef struct {
    uint64_t number; // in the file, from 1
    uint64_t hash;   // of its text
    double progress; // as line_reader_progress() after it
    uint32_t frame;  // NO_FRAME when a fault came first
    bool has_time;
    double time;
    List events;        // Event
    const Error *fault; // or NULL. It starts with file:line, and no line follows this one.
} TraceLine;
