// The state that a trace's events change. All of it is in glTF space: metres, +Y up, right-handed.
#pragma once

#include "assets/clusters.h"
#include "trace/limits.h"

#define NO_CLIP (-1)

// The values of these two are shared with shaders.
typedef enum { INVALIDATION_AUTO, INVALIDATION_ALWAYS, INVALIDATION_RIGID, INVALIDATION_STATIC } InvalidationMode;
typedef enum {
    SURFACE_OPAQUE,
    SURFACE_UNLIT,
    SURFACE_SUBSURFACE,
    SURFACE_WATER,
    SURFACE_TRANSLUCENT,
    SURFACE_HAIR,
    SURFACE_FIRST_PERSON,
} Surface;

// What a non-Nanite instance draws once its bounding sphere's diameter is under `screen_size` of the screen.
typedef struct {
    uint32_t mesh; // a handle in Scene.meshes, or NONE to draw nothing
    double screen_size;
} MeshLod;

typedef struct {
    uint64_t serial; // from 1, never reused; 0 in a free handle
    Mesh *mesh;
    ClusterSet *clusters; // NULL when the scene was opened without them
    MeshLod *lods;        // stb_ds array, by falling screen size; their meshes outlive this one
} SceneMesh;

typedef struct {
    double amplitude;        // 0 without wind
    double frequency;        // Hz
    double disable_distance; // INFINITY for none
    double bounds;
    bool always_evaluate;
} Wind;

// What a frame's events did to an instance handle.
enum {
    CHANGE_ADDED = 1,
    CHANGE_REMOVED = 2,      // with CHANGE_ADDED: the handle's earlier instance left and another took it
    CHANGE_TRANSFORM = 4,    // a transform was sent
    CHANGE_RESENT = 8,       // with CHANGE_TRANSFORM: it equals the one that the last frame drew
    CHANGE_SHADOW = 16,      // a field that bears on its shadow got a new value
    CHANGE_DEFORMATION = 32, // animation or deforming got a new value
    CHANGE_OTHER = 64,       // any other did, such as resident_lod, surface or group
};

typedef struct {
    Affine transform;
    uint32_t mesh;    // handle in Scene.meshes
    uint32_t changes; // in the current frame
    bool turned;      // with CHANGE_TRANSFORM: its axes differ from those that the last frame drew
    bool alive, nanite, cast_shadow, cast_hidden_shadow, visible, deforming, auto_lods;
    InvalidationMode invalidation;
    Surface surface;
    uint32_t resident_lod;
    int32_t clip;         // of the mesh's rig, or NO_CLIP
    double clip_start;    // the trace's time at which it began
    double draw_distance; // INFINITY for none
    Wind wind;
    const char *id, *group; // valid while it is alive
} Instance;

// Whether a camera or a light may draw it.
static inline bool instance_is_drawn(const Instance *instance) {
    return instance->alive && (instance->visible || (instance->cast_shadow && instance->cast_hidden_shadow));
}

typedef enum { LIGHT_DIRECTIONAL, LIGHT_SPOT, LIGHT_POINT, LIGHT_RECT } LightType;

typedef struct {
    uint64_t serial;        // from 1, never reused
    const char *id, *group; // without a group of its own, both are the same pointer
    LightType type;
    Vec3 position;
    Vec3 direction; // unit length; the way the light travels
    double range;
    double cone;    // outer half angle in radians, above 0 and below pi / 2
    double size[2]; // a rect light's width and height
    double source_radius;
    double source_angle; // a directional light's angular diameter in radians
    double lod_bias;
    double draw_distance; // INFINITY for none
    bool cast_shadow;
    bool moved; // this frame changed its type, position, direction, range or cone; not set when it appears
} Light;

typedef struct {
    bool active;
    bool cut;
    Vec3 position;
    Vec3 right, up, forward; // orthonormal; right x up = -forward
    double fov;              // horizontal, radians
    double near;
    double ortho_width; // 0 for a perspective view
    double dof_focus;
    double dof_blur; // pixels at infinity; 0 without depth of field
    // x, y, width and height in pixels from the top left, inside Scene.resolution and never empty.
    uint32_t viewport[4];
} Camera;

// Arrays are stb_ds's. Mesh and instance handles keep their index while in use, and are reused afterwards.
typedef struct {
    int64_t frame;
    double time;            // seconds
    uint32_t resolution[2]; // after any override
    const char *mark;       // NULL before the first
    SceneMesh *meshes;
    bool meshes_changed; // in this frame
    Instance *instances;
    uint32_t *changed;   // each handle whose `changes` is not 0, once
    Light *lights;       // the living ones, by rising serial
    bool lights_changed; // a light was added, sent again or removed in this frame
    Camera cameras[MAX_VIEWS];
} Scene;
