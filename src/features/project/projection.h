// Plans how one configuration's shadow maps are projected onto every pixel of one frame, and painted.
#pragma once

#include "features/project/picture.h"
#include "vsm/frame.h"

typedef struct {
    Receivers receivers;
    uvec4 viewport;
    GpuPlace sums, blames, errors; // as in Shading
} ShadedView;

static inline size_t view_pixel_count(const ShadedView *view) {
    return (size_t)view->receivers.size.x * view->receivers.size.y;
}

// One view's pixels against one sun, or against some of its local lights.
typedef struct {
    uint32_t view; // index in Projection.views
    uint32_t variant;
    uint32_t index; // among the view's suns, or among its batches of local lights
    Shading shading;
    LitPixels pixels; // without the receivers
} Lighting;

// Zeroed, it does nothing. The arrays are stb_ds's.
typedef struct {
    ShadedView *views;
    Lighting *lightings;
    Shading shading; // what all of them share
    GpuPlace image;
    const uint32_t *read_image; // once the batch has run
    uint32_t image_size[2];
    uint32_t atlas_page; // pixels to a page's side
} Projection;

// The local lights that have maps and may reach a view's pixels, in the scene's order.
typedef struct {
    LocalLight *locals;
    Emitter *emitters;
    uint32_t *owners; // indices in Scene.lights
    uint32_t count;
} MappedLights;

// What tap.glsl needs to read a configuration's maps: its settings, one of a view's clipmaps, or its local lights.
Shading shading_of(const Settings *settings);
// Returns the variant that reads it.
uint32_t shade_with_sun(LitPixels *pixels, Shading *shading, const Cache *cache, const Scene *scene, uint32_t view,
                        uint32_t index);
MappedLights mapped_local_lights(const Cache *cache, const Scene *scene, uint32_t view);
void mapped_lights_free(MappedLights *mapped);

// `picture` may be NULL. `blames` gives each pixel a word for verification.
bool projection_plan(Projection *projection, Frame *frame, size_t configuration, const Scene *scene,
                     const PictureRequest *picture, bool blames, Error *error);
void projection_free(Projection *projection);
