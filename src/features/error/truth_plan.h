// Plans which pixels of a frame are traced, and towards which lights. Nothing here depends on a configuration.
#pragma once

#include "features/error/truth.h"
#include "gpu/batch.h"
#include "scene/scene.h"

typedef struct {
    uint32_t camera; // index in Scene.cameras
    Receivers receivers;
    SampleGrid grid;
    uint32_t first_light, light_count; // in TruthPlan.lights, with the suns first
    uint32_t sun_count;
} TracedView;

// Zeroed, it traces nothing. The arrays are stb_ds's.
typedef struct {
    TracedView *views; // one for each active camera
    uint32_t *lights;  // indices in Scene.lights, parallel to Truth.lights
    uint32_t point_count;
    Truth uniforms; // what all dispatches share, without the buffers that outlive a frame
} TruthPlan;

// Fills a plan that is clear. Each view gets at most `samples` squares. `only_light` may be NULL.
void truth_plan(TruthPlan *plan, const Scene *scene, uint32_t samples, const char *only_light, GpuBatch *batch);
void truth_plan_clear(TruthPlan *plan);
void truth_plan_free(TruthPlan *plan);
