#include "features/error/truth_plan.h"

#include "base/memory.h"
#include "base/text.h"
#include "vsm/local_light.h"
#include "vsm/units.h"

// In centimetres: so far that its rays are parallel in floats, and so near that its square is a float.
#define SUN_DISTANCE 0x1p56

_Static_assert(MAX_VIEWS *MAX_LIGHTS <= 1 << PAIR_VIEW_SHIFT, "a pair has room for its light");
_Static_assert(MAX_INSTANCES - 1 <= POINT_HANDLE, "a point has room for its instance");

static const CameraRules every_pixel = {.stride = {1, 1}, .screen_percentage = 100};

static SampleGrid grid_over(uvec2 pixels, uint32_t samples, uint32_t first_point) {
    uint32_t stride = 1;
    while (groups_for(pixels.x, stride) * groups_for(pixels.y, stride) > samples)
        stride++;
    return (SampleGrid){{groups_for(pixels.x, stride), groups_for(pixels.y, stride)}, stride, first_point};
}

static LocalLight true_light(const Light *light, const Camera *camera) {
    if (light->type == LIGHT_DIRECTIONAL)
        return (LocalLight){.position = device_vector(vec3_scale(light->direction, -SUN_DISTANCE)),
                            .range = 2 * SUN_DISTANCE,
                            .type = LOCAL_POINT};
    Map map = local_light_map(light, 0);
    return local_light_seen(light, &map, NONE, camera, 0);
}

// Appends either the suns or the local lights that cast shadows on what the camera may see. Returns how many.
static uint32_t add_lights(TruthPlan *plan, const Scene *scene, const Camera *camera, bool suns, const char *only) {
    Frustum frustum = frustum_without_limits(camera);
    size_t before = arrlenu(plan->lights);
    for (uint32_t i = 0; i < arrlenu(scene->lights); i++) {
        const Light *light = &scene->lights[i];
        if (light->cast_shadow && (light->type == LIGHT_DIRECTIONAL) == suns &&
            (suns || local_light_in_view(light, &frustum)) && (!only || text_equal(light->id, only)))
            arrput(plan->lights, i);
    }
    return (uint32_t)(arrlenu(plan->lights) - before);
}

static void upload_lights(TruthPlan *plan, const Scene *scene, GpuBatch *batch) {
    GpuUpload upload = gpu_batch_upload(batch, arrlenu(plan->lights) * sizeof(LocalLight));
    for (size_t n = 0; n < arrlenu(plan->views); n++) {
        const TracedView *view = &plan->views[n];
        for (uint32_t i = view->first_light; i < view->first_light + view->light_count; i++)
            ((LocalLight *)upload.host)[i] = true_light(&scene->lights[plan->lights[i]], &scene->cameras[view->camera]);
    }
    plan->uniforms.lights = upload.place.address;
}

void truth_plan(TruthPlan *plan, const Scene *scene, uint32_t samples, const char *only_light, GpuBatch *batch) {
    for (uint32_t i = 0; i < MAX_VIEWS; i++) {
        const Camera *camera = &scene->cameras[i];
        if (!camera->active)
            continue;
        TracedView view = {i, camera_receivers(camera, every_pixel), .first_light = (uint32_t)arrlenu(plan->lights)};
        view.grid = grid_over(view.receivers.size, samples, plan->point_count);
        view.sun_count = add_lights(plan, scene, camera, true, only_light);
        view.light_count = view.sun_count + add_lights(plan, scene, camera, false, only_light);
        Eye *eye = &plan->uniforms.eyes[arrlenu(plan->views)];
        split_position(camera->position, &eye->cell, &eye->offset);
        plan->point_count += view.grid.size.x * view.grid.size.y;
        arrput(plan->views, view);
    }
    upload_lights(plan, scene, batch);
}

void truth_plan_clear(TruthPlan *plan) {
    arrclear(plan->views);
    arrclear(plan->lights);
    plan->point_count = 0;
}

void truth_plan_free(TruthPlan *plan) {
    arrfree(plan->views);
    arrfree(plan->lights);
}
