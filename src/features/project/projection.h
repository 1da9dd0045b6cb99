// Projects one configuration's shadow maps onto every pixel, and paints pictures of them.
#pragma once

#include "features/project/picture.h"
#include "vsm/cache.h"

// What the stages before have planned.
typedef struct {
    const Scene *scene;
    const GpuScene *gpu_scene;
    const Cameras *cameras;
    uint32_t update_count;
} Planned;

typedef struct {
    Receivers receivers;
    uvec4 viewport;
    GpuPlace sums, blames;       // for pictures, and for verification
    const uint32_t *read_blames; // once the batch has run
} ShadedView;

// One view's pixels against one sun, or against some of its local lights.
typedef struct {
    uint32_t view; // index in Projection.views
    uint32_t variant;
    uint32_t index; // among the view's suns, or among its passes over local lights
    Shading shading;
    Sun sun;
    uint64_t local_lights;
    uint32_t local_light_count;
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

// `picture` may be NULL. `blames` gives each pixel a word for verification.
bool projection_plan(Projection *projection, const CacheFrame *cache, const Planned *planned,
                     const PictureRequest *picture, bool blames, Error *error);
void projection_free(Projection *projection);

// `pass` is the cache's, after the merge; `cameras` holds the samples.
// Runs `shader` over the tiles of every lighting, with those of its variant bits that are in `variants`.
void projection_each_lighting(const Projection *projection, const Pass *pass, const RasterTarget *cameras,
                              const char *shader, uint32_t variants);
// `overdraw` has a word for each texel of the pool, if the picture is of that.
void projection_shade(Projection *projection, const Pass *pass, const RasterTarget *cameras, const GpuBuffer *overdraw);
// After a barrier. Does nothing without a picture.
void projection_compose(Projection *projection, const Pass *pass, const RasterTarget *cameras);
