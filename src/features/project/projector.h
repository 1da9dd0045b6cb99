// Projects the shadows onto every pixel: for the shading counters, for pictures, and for verification to look through.
#pragma once

#include "features/project/projection.h"
#include "vsm/feature.h"

typedef struct {
    bool every_frame; // rather than only those of pictures
    bool blames;      // verification writes a word for each pixel
    PictureRequest picture;
} ProjectorOptions;

typedef struct {
    Feature feature;
    Gpu *gpu;
    ProjectorOptions options;
    Projection projections[FRAMES_IN_FLIGHT][MAX_CONFIGURATIONS];
    GpuBuffer overdraw[MAX_CONFIGURATIONS]; // a word for each texel of the pool, for that picture
    Picture picture;                        // the latest
    struct {
        Resource sums, lights_met, overdraw, blames, errors, image;
    } resources;
    uint32_t uniforms; // the handle of those without a view, in the frame being recorded
} Projector;

Projector *projector_create(Gpu *gpu, ProjectorOptions options);

// Adds dispatches over the tiles of every lighting, with those of its variant bits that are in `variants`.
// Lights without maps take part only if that has VARIANT_UNSHADOWED.
// `own_uniforms` has `own_bytes` for each configuration, which start with room for a ProjectionUniforms.
void projector_dispatch_lightings(const Projector *projector, const Pass *pass, Frame *frame, uint32_t variants,
                                  void *own_uniforms, size_t own_bytes);
