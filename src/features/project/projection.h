// Plans how one configuration's shadow maps are projected onto every pixel of one frame, and painted.
#pragma once

#include "features/project/picture.h"
#include "vsm/frame.h"

typedef struct {
    Receivers receivers;
    uvec4 viewport;
    GpuPlace sums, blames; // for pictures, and for verification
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

// `picture` may be NULL. `blames` gives each pixel a word for verification.
bool projection_plan(Projection *projection, Frame *frame, size_t configuration, const Scene *scene,
                     const PictureRequest *picture, bool blames, Error *error);
void projection_free(Projection *projection);
