#include "features/project/projection.h"

#include "base/memory.h"
#include "base/text.h"
#include "vsm/clipmap.h"
#include "vsm/map_space.h"
#include "vsm/pipeline.h"
#include "vsm/units.h"

// lavapipe silently ends a thread's loops once their turns add up to 65,535 (docs/drivers.md).
#define MAX_LOOP_TURNS 60000
#define MAX_ATLAS_SIDE 4096
// A painted_light that no light of the lighting has.
#define OTHER_LIGHT (NONE - 1)

typedef struct {
    Projection *projection;
    GpuBatch *batch;
    const Cache *cache;
    const Settings *settings;
    const Scene *scene;
    uint32_t painted_light; // index in Scene.lights, or NONE for all
} Plan;

static uint32_t whole(const Plan *plan, SettingId id) {
    return (uint32_t)settings_int(plan->settings, id);
}

Shading shading_of(const Settings *settings) {
    return (Shading){
        .trial_rays = (uint32_t)settings_int(settings, SETTING_SMRT_ADAPTIVE_RAY_COUNT),
        .pcf_radius = (uint32_t)settings_int(settings, SETTING_SIM_PCF_RADIUS),
        .light_limit = (uint32_t)settings_int(settings, SETTING_ONE_PASS_PROJECTION_MAX_LIGHTS_PER_PIXEL),
        .normal_bias = device_float(settings_real(settings, SETTING_NORMAL_BIAS)),
        .slope_bias = device_float(settings_real(settings, SETTING_SIM_SLOPE_BIAS)),
        .ray_length = device_float(settings_real(settings, SETTING_SMRT_RAY_LENGTH_SCALE_DIRECTIONAL)),
        .max_ray_angle = device_float(settings_real(settings, SETTING_SMRT_MAX_RAY_ANGLE_FROM_LIGHT)),
    };
}

// The most loop turns that a thread can spend. A tap may try every level, and a loop takes one more turn to end.
static uint32_t turns_per_tap(uint32_t levels) {
    return levels + 2;
}

static uint32_t turns_per_ray(const Shading *shading, uint32_t levels) {
    return (2 * shading->ray_steps + 1) * turns_per_tap(levels) + 2;
}

static uint32_t turns_per_local_light(const Lighting *lighting) {
    const Shading *shading = &lighting->shading;
    uint32_t side = lighting->variant & VARIANT_PCF ? 2 * shading->pcf_radius + 1 : 0;
    uint32_t rays = lighting->variant & VARIANT_RAYS ? shading->rays : 0;
    return (side * side + 2) * turns_per_tap(MAP_MIPS) + rays * turns_per_ray(shading, MAP_MIPS);
}

static Lighting start_lighting(const Plan *plan, SettingId rays, SettingId steps, uint32_t levels, bool has_size) {
    const Projection *projection = plan->projection;
    Lighting lighting = {.view = (uint32_t)arrlenu(projection->views) - 1, .shading = projection->shading};
    Shading *shading = &lighting.shading;
    shading->ray_steps = MAX(whole(plan, steps), 1);
    shading->rays = MIN(whole(plan, rays), MAX_LOOP_TURNS / turns_per_ray(shading, levels));
    shading->painted_light = plan->painted_light == NONE ? NONE : OTHER_LIGHT;
    lighting.variant = flag_if(shading->rays && has_size, VARIANT_RAYS) |
                       flag_if(!shading->rays && shading->pcf_radius, VARIANT_PCF) |
                       flag_if(shading->mode != PICTURE_NONE && shading->mode != PICTURE_POOL, VARIANT_PAINT);
    return lighting;
}

uint32_t shade_with_sun(LitPixels *pixels, Shading *shading, const Cache *cache, const Scene *scene, uint32_t view,
                        uint32_t index) {
    const Lights *lights = &cache->lights;
    pixels->sun = lights->views[view].suns[index];
    double depth =
        vec3_dot(map_sun_axis(&lights->list.maps[pixels->sun.first_map], 2), in_cm(scene->cameras[view].position));
    shading->camera_depth = (int32_t)floor(depth);
    shading->camera_depth_offset = device_float(depth - floor(depth));
    return VARIANT_SUN | flag_if(pixels->sun.levels, VARIANT_SUN_LEVELS);
}

static void plan_sun(const Plan *plan, uint32_t view, uint32_t index) {
    const Lights *lights = &plan->cache->lights;
    Sun sun = lights->views[view].suns[index];
    uint32_t owner = lights->list.owners[sun.first_map].light;
    double angle = plan->scene->lights[owner].source_angle;
    Lighting lighting =
        start_lighting(plan, SETTING_SMRT_RAY_COUNT_DIRECTIONAL, SETTING_SMRT_SAMPLES_PER_RAY_DIRECTIONAL,
                       (uint32_t)(sun.last_level - sun.first_level + 1), angle > 0);
    lighting.variant |= shade_with_sun(&lighting.pixels, &lighting.shading, plan->cache, plan->scene, view, index);
    lighting.index = index;
    lighting.shading.sun_spread = device_float(exact_tan(MIN(angle / 2, 1.5)));
    if (owner == plan->painted_light)
        lighting.shading.painted_light = 0;
    arrput(plan->projection->lightings, lighting);
}

static Emitter emitter_of(const Light *light, const MapSet *set) {
    Vec3 ahead = set->poses->light.direction;
    Vec3 right = light_right_axis(ahead);
    double radius = light->type == LIGHT_RECT ? MAX(light->size[0], light->size[1]) / 2 : light->source_radius;
    return (Emitter){.right = device_vector(in_cm(vec3_scale(right, light->size[0] / 2))),
                     .up = device_vector(in_cm(vec3_scale(vec3_cross(ahead, right), light->size[1] / 2))),
                     .radius = device_float(radius * CM_PER_METRE),
                     .first_mip = set->shape.first_mip};
}

// In as many batches as keep each within MAX_LOOP_TURNS. `painted` is an index in `locals`, or OTHER_LIGHT.
static void plan_local_batches(const Plan *plan, Lighting lighting, const LocalLight *locals, const Emitter *emitters,
                               uint32_t count, uint32_t painted) {
    GpuBatch *batch = plan->batch;
    uint32_t most = MAX(MAX_LOOP_TURNS / turns_per_local_light(&lighting), 1);
    if (count > most) {
        size_t pixels = view_pixel_count(&arrlast(plan->projection->views));
        lighting.variant |= VARIANT_SPLIT;
        lighting.shading.lights_met = gpu_batch_zeros(batch, pixels * sizeof(uint)).address;
    }
    for (uint32_t first = 0; first < count; first += most, lighting.index++) {
        uint32_t taken = MIN(most, count - first);
        lighting.pixels.local_lights = gpu_batch_copy(batch, locals + first, taken * sizeof *locals);
        lighting.pixels.local_light_count = taken;
        lighting.shading.emitters = gpu_batch_copy(batch, emitters + first, taken * sizeof *emitters);
        if (plan->painted_light != NONE)
            lighting.shading.painted_light = painted >= first ? painted - first : OTHER_LIGHT;
        arrput(plan->projection->lightings, lighting);
    }
}

// The view's marking list, with the distant lights put back among them.
MappedLights mapped_local_lights(const Cache *cache, const Scene *scene, uint32_t view) {
    const Lights *lights = &cache->lights;
    const Camera *camera = &scene->cameras[view];
    Frustum frustum = frustum_of(camera, &cache->settings);
    const LocalLight *marking = lights->views[view].locals;
    size_t most = arrlenu(scene->lights);
    MappedLights mapped = {NEW_ARRAY(LocalLight, most), NEW_ARRAY(Emitter, most), NEW_ARRAY(uint32_t, most), 0};
    for (uint32_t i = 0; i < most; i++) {
        const Light *light = &scene->lights[i];
        const MapSet *set = &lights->caches[i].sets[0];
        if (light->type == LIGHT_DIRECTIONAL || !set->shape.count || !local_light_in_view(light, &frustum))
            continue;
        mapped.locals[mapped.count] = set->maps->flags & MAP_DISTANT
                                          ? local_light_seen(&set->poses->light, set->maps, set->first_map, camera, 0)
                                          : *marking++;
        mapped.emitters[mapped.count] = emitter_of(light, set);
        mapped.owners[mapped.count++] = i;
    }
    return mapped;
}

void mapped_lights_free(MappedLights *mapped) {
    free(mapped->locals);
    free(mapped->emitters);
    free(mapped->owners);
}

static void plan_local_lights(const Plan *plan, uint32_t view) {
    MappedLights mapped = mapped_local_lights(plan->cache, plan->scene, view);
    uint32_t painted = OTHER_LIGHT;
    bool has_size = false;
    for (uint32_t i = 0; i < mapped.count; i++) {
        painted = mapped.owners[i] == plan->painted_light ? i : painted;
        has_size |= mapped.emitters[i].radius > 0;
    }
    Lighting lighting =
        start_lighting(plan, SETTING_SMRT_RAY_COUNT_LOCAL, SETTING_SMRT_SAMPLES_PER_RAY_LOCAL, MAP_MIPS, has_size);
    plan_local_batches(plan, lighting, mapped.locals, mapped.emitters, mapped.count, painted);
    mapped_lights_free(&mapped);
}

static void plan_unshadowed_sun(const Plan *plan, Lighting lighting, const Light *light, const Camera *camera) {
    Map map = clipmap_level(light, camera, settings_int(plan->settings, SETTING_CLIPMAP_FIRST_LEVEL), plan->settings);
    lighting.variant |= VARIANT_SUN;
    lighting.pixels.sun = clipmap_sun(&map, 0, camera, 0, plan->settings);
    arrput(plan->projection->lightings, lighting);
}

// A light without maps still shines. One that is too small or too far away does not.
static void plan_unshadowed_lights(const Plan *plan, uint32_t view) {
    const Camera *camera = &plan->scene->cameras[view];
    Frustum frustum = frustum_of(camera, plan->settings);
    Lighting lighting = {.view = (uint32_t)arrlenu(plan->projection->views) - 1,
                         .variant = VARIANT_UNSHADOWED | VARIANT_PAINT,
                         .shading = plan->projection->shading};
    lighting.shading.painted_light = NONE;
    LocalLight *locals = NULL;
    for (uint32_t i = 0; i < arrlenu(plan->scene->lights); i++) {
        const Light *light = &plan->scene->lights[i];
        if (light_has_maps(light, plan->settings) || (plan->painted_light != NONE && plan->painted_light != i))
            continue;
        if (light->type == LIGHT_DIRECTIONAL) {
            plan_unshadowed_sun(plan, lighting, light, camera);
        } else if (local_light_in_view(light, &frustum)) {
            Map map = local_light_map(light, 0);
            arrput(locals, local_light_seen(light, &map, 0, camera, 0));
        }
    }
    Emitter *emitters = NEW_ARRAY(Emitter, arrlenu(locals));
    plan_local_batches(plan, lighting, locals, emitters, (uint32_t)arrlenu(locals), 0);
    free(emitters);
    arrfree(locals);
}

static void plan_view(const Plan *plan, const Grid *grid, bool blames) {
    GpuBatch *batch = plan->batch;
    const uint32_t *viewport = plan->scene->cameras[grid->view].viewport;
    ShadedView view = {.receivers = grid->receivers, .viewport = {viewport[0], viewport[1], viewport[2], viewport[3]}};
    size_t pixels = view_pixel_count(&view);
    if (plan->projection->shading.mode != PICTURE_NONE)
        view.sums = gpu_batch_zeros(batch, pixels * sizeof(uvec4));
    if (blames)
        view.blames = gpu_batch_zeros(batch, pixels * sizeof(uint));
    if (plan->projection->shading.mode == PICTURE_ERROR)
        view.errors = gpu_batch_zeros(batch, (size_t)viewport[2] * viewport[3] * sizeof(uint));
    arrput(plan->projection->views, view);
    for (uint32_t i = 0; i < arrlenu(plan->cache->lights.views[grid->view].suns); i++)
        plan_sun(plan, grid->view, i);
    plan_local_lights(plan, grid->view);
    if (PICTURE_SHOWS_LIGHT(plan->projection->shading.mode))
        plan_unshadowed_lights(plan, grid->view);
}

// About square, with pages shrunk until it fits.
static void size_atlas(Projection *projection, uint32_t slots) {
    uint32_t columns = (uint32_t)ceil(sqrt(slots));
    projection->atlas_page = PAGE_SIZE;
    while (columns * projection->atlas_page > MAX_ATLAS_SIDE)
        projection->atlas_page /= 2;
    projection->image_size[0] = columns * projection->atlas_page;
    projection->image_size[1] = groups_for(slots, columns) * projection->atlas_page;
}

static bool choose_light(Plan *plan, const char *id, Error *error) {
    Nearest nearest = {.wanted = id};
    for (uint32_t i = 0; i < arrlenu(plan->scene->lights); i++) {
        if (text_equal(plan->scene->lights[i].id, id)) {
            plan->painted_light = i;
            return true;
        }
        nearest_offer(&nearest, plan->scene->lights[i].id);
    }
    return fail_input(error, "frame %lld has no light \"%s\"%s", (long long)plan->scene->frame, id,
                      suggestion(nearest.best).text);
}

static void plan_picture(const Plan *plan, uint32_t mode) {
    Projection *projection = plan->projection;
    GpuBatch *batch = plan->batch;
    Legend legend = picture_legend(mode);
    memcpy(projection->image_size, plan->scene->resolution, sizeof projection->image_size);
    if (mode == PICTURE_POOL)
        size_atlas(projection, plan->cache->pools->targets[plan->cache->configuration].slot_count);
    projection->image =
        gpu_batch_zeros(batch, (size_t)projection->image_size[0] * projection->image_size[1] * sizeof(uint));
    projection->shading.mode = mode;
    projection->shading.image = projection->image.address;
    projection->shading.image_width = projection->image_size[0];
    projection->shading.palette = gpu_batch_copy(batch, legend.colours, sizeof legend.colours);
    projection->shading.swatches = MAX(legend.count, 1);
}

bool projection_plan(Projection *projection, Frame *frame, size_t configuration, const Scene *scene,
                     const PictureRequest *picture, bool blames, Error *error) {
    const Cache *cache = frame->pipeline->caches[configuration];
    Plan plan = {projection, frame->batch, cache, &cache->settings, scene, NONE};
    arrclear(projection->views);
    arrclear(projection->lightings);
    projection->shading = shading_of(&cache->settings);
    if (picture && picture->light && !choose_light(&plan, picture->light, error))
        return false;
    if (picture)
        plan_picture(&plan, picture->mode);
    for (size_t i = 0; i < arrlenu(frame->grids); i++)
        if (frame->grids[i].every_pixel)
            plan_view(&plan, &frame->grids[i], blames);
    return true;
}

void projection_free(Projection *projection) {
    arrfree(projection->views);
    arrfree(projection->lightings);
}
