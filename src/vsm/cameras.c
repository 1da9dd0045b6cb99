#include "vsm/cameras.h"

#include "base/memory.h"
#include "settings/resolution.h"
#include "vsm/map_space.h"
#include "vsm/units.h"

#define FRONT_SURFACES (1U << SURFACE_WATER | 1U << SURFACE_HAIR | 1U << SURFACE_TRANSLUCENT)
// An orthographic view sees this many times its width ahead, and at least this many centimetres.
#define ORTHO_DEPTH_WIDTHS 100
#define ORTHO_DEPTH_CM 1e6
// With fewer triangles, occlusion culling costs more than it saves.
#define TRIANGLES_WORTH_CULLING 200000

// One axis of a grid. Sample i is the centre of pixel i * stride.
typedef struct {
    uint32_t samples;
    double focal; // samples to a unit of slope, or without perspective to a centimetre
    double axis;  // the view's centre, in samples from the first
} Axis;

CameraRules camera_rules(const Settings *settings) {
    return (CameraRules){.stride = {(uint32_t)settings_int(settings, SETTING_PAGE_MARKING_PIXEL_STRIDE_X),
                                    (uint32_t)settings_int(settings, SETTING_PAGE_MARKING_PIXEL_STRIDE_Y)},
                         .screen_percentage = settings_real(settings, SETTING_SCREEN_PERCENTAGE),
                         .distance_scales = {settings_real(settings, SETTING_VIEW_DISTANCE_SCALE),
                                             settings_real(settings, SETTING_STATIC_MESH_LOD_DISTANCE_SCALE)},
                         .translucency = settings_int(settings, SETTING_TRANSLUCENT_QUALITY) != 0,
                         .error_samples = (uint32_t)settings_int(settings, SETTING_SIM_ERROR_SAMPLES)};
}

bool camera_rules_equal(CameraRules a, CameraRules b) {
    return a.stride[0] == b.stride[0] && a.stride[1] == b.stride[1] && a.screen_percentage == b.screen_percentage &&
           a.translucency == b.translucency && a.error_samples == b.error_samples &&
           a.distance_scales.draw == b.distance_scales.draw && a.distance_scales.lod == b.distance_scales.lod;
}

static double pixels_along(const Camera *camera, CameraRules rules, int axis) {
    return rendered_pixels(camera->viewport[2 + axis], rules.screen_percentage);
}

double camera_pixel_size(const Camera *camera, CameraRules rules) {
    return (camera->ortho_width > 0 ? camera->ortho_width : 2 * exact_tan(camera->fov / 2)) /
           pixels_along(camera, rules, 0);
}

static Axis axis_of(const Camera *camera, CameraRules rules, int axis) {
    double pixels = pixels_along(camera, rules, axis), stride = rules.stride[axis];
    double pixel_size = camera_pixel_size(camera, rules) * (camera->ortho_width > 0 ? CM_PER_METRE : 1);
    return (Axis){(uint32_t)ceil(pixels / stride), 1 / (pixel_size * stride), (pixels - 1) / 2 / stride};
}

static double ortho_depth(const Camera *camera) {
    return MAX(camera->ortho_width * CM_PER_METRE * ORTHO_DEPTH_WIDTHS, ORTHO_DEPTH_CM);
}

static Map grid_map(const Camera *camera, CameraRules rules, Axis x, Axis y) {
    // A Map's centre is whole texels, and its samples are at their middles.
    Map map = {.flags = MAP_IN_VIEW | flag_if(camera->ortho_width == 0, MAP_PERSPECTIVE),
               .mip_end = 1,
               .center = {(float)floor(x.axis + 0.5), (float)floor(y.axis + 0.5)},
               .size = {(float)x.samples, (float)y.samples}};
    double rest_x = x.axis + 0.5 - map.center.x, rest_y = y.axis + 0.5 - map.center.y;
    Vec3 across = vec3_scale(camera->right, x.focal), down = vec3_scale(camera->up, -y.focal);
    Vec3 eye = camera->position;
    double lens_scale = 1;
    if (camera->ortho_width > 0) {
        lens_scale = ortho_depth(camera);
        Vec3 shift = vec3_add(vec3_scale(camera->right, -rest_x / x.focal), vec3_scale(camera->up, rest_y / y.focal));
        eye = vec3_add(vec3_add(eye, vec3_scale(shift, 1 / CM_PER_METRE)), vec3_scale(camera->forward, camera->near));
        map_set_rows(&map, across, down, vec3_scale(camera->forward, -1 / lens_scale));
    } else {
        double per_near = 1 / (camera->near * CM_PER_METRE);
        map_set_rows(&map, vec3_scale(vec3_add(across, vec3_scale(camera->forward, rest_x)), per_near),
                     vec3_scale(vec3_add(down, vec3_scale(camera->forward, rest_y)), per_near),
                     vec3_scale(camera->forward, per_near));
    }
    split_position(eye, &map.cell, &map.offset);
    map.lod_scale = (float)rules.stride[0];
    map.lens = (vec4){(float)(x.focal * lens_scale), (float)(y.focal * lens_scale), (float)x.axis, (float)y.axis};
    return map;
}

Receivers camera_receivers(const Camera *camera, CameraRules rules) {
    Axis x = axis_of(camera, rules, 0), y = axis_of(camera, rules, 1);
    bool perspective = camera->ortho_width == 0;
    double near = camera->near * CM_PER_METRE, spread = perspective ? near : 1;
    Vec3 across = vec3_scale(camera->right, spread / x.focal), down = vec3_scale(camera->up, -spread / y.focal);
    Vec3 corner =
        vec3_sub(vec3_scale(camera->forward, near), vec3_add(vec3_scale(across, x.axis), vec3_scale(down, y.axis)));
    return (Receivers){
        .size = {x.samples, y.samples},
        .behind_slot = NONE,
        .pages_in_row = groups_for(x.samples, PAGE_SIZE),
        .perspective = perspective,
        .corner = device_vector(corner),
        .across = device_vector(across),
        .down = device_vector(down),
        .ahead = device_vector(vec3_scale(camera->forward, perspective ? 0 : ortho_depth(camera))),
        .axes = {device_vector(camera->right), device_vector(vec3_scale(camera->up, -1)),
                 device_vector(camera->forward)},
        .pixel_size = (float)(camera_pixel_size(camera, rules) * (perspective ? near : CM_PER_METRE)),
        .dof_focus = (float)(camera->dof_focus / camera->near),
        .dof_blur = perspective ? (float)(camera->dof_blur * rules.screen_percentage / 100) : 0,
    };
}

static uint32_t slots_used(const Cameras *cameras) {
    if (!arrlenu(cameras->grids))
        return 0;
    const Receivers *last = &arrlast(cameras->grids).receivers;
    return last->first_slot + last->pages_in_row * groups_for(last->size.y, PAGE_SIZE);
}

// Returns its first slot.
static uint32_t add_grid(Cameras *cameras, const Scene *scene, CameraRules rules, Grid grid, uint32_t surfaces) {
    const Camera *camera = &scene->cameras[grid.view];
    Axis x = axis_of(camera, rules, 0), y = axis_of(camera, rules, 1);
    uint32_t behind_slot = grid.receivers.behind_slot;
    grid.receivers = camera_receivers(camera, rules);
    grid.receivers.behind_slot = behind_slot;
    Map map = grid_map(camera, rules, x, y);
    map.storage = grid.receivers.first_slot = slots_used(cameras);
    map.surfaces = surfaces;

    // The previous frame's HZB holds what its main pass drew, which is guide enough.
    size_t index = arrlenu(cameras->maps);
    const Map *previous = index < arrlenu(cameras->previous_maps) ? &cameras->previous_maps[index] : NULL;
    if (previous && !camera->cut && previous->storage == map.storage && previous->size.x == map.size.x &&
        previous->size.y == map.size.y)
        map_link_previous(&map, previous);
    arrput(cameras->maps, map);
    arrput(cameras->grids, grid);
    return map.storage;
}

void cameras_update(Cameras *cameras, const Scene *scene, CameraRules rules, const SceneTotals *totals) {
    Map *spare = cameras->previous_maps;
    cameras->previous_maps = cameras->maps;
    cameras->maps = spare;
    arrclear(cameras->maps);
    arrclear(cameras->grids);
    for (uint32_t view = 0; view < MAX_VIEWS; view++) {
        if (!scene->cameras[view].active)
            continue;
        Grid grid = {.view = view, .receivers.behind_slot = NONE};
        grid.receivers.behind_slot = add_grid(cameras, scene, rules, grid, ~FRONT_SURFACES);
        if (totals->surfaces[SURFACE_WATER])
            add_grid(cameras, scene, rules, grid, 1U << SURFACE_WATER);
        if (totals->surfaces[SURFACE_HAIR])
            add_grid(cameras, scene, rules, grid, 1U << SURFACE_HAIR);
        if (totals->surfaces[SURFACE_TRANSLUCENT] && rules.translucency)
            add_grid(cameras, scene, rules, grid, 1U << SURFACE_TRANSLUCENT);
    }
    rules.stride[0] = rules.stride[1] = 1;
    for (uint32_t view = 0; view < MAX_VIEWS && cameras->every_pixel; view++)
        if (scene->cameras[view].active)
            add_grid(cameras, scene, rules, (Grid){.view = view, .every_pixel = true, .receivers.behind_slot = NONE},
                     ~flag_if(!rules.translucency, 1U << SURFACE_TRANSLUCENT));
}

bool cameras_need_idle(const Cameras *cameras) {
    return slots_used(cameras) != cameras->set->targets->slot_count;
}

void cameras_plan(Cameras *cameras, TargetFrame *frame, const GpuScene *gpu_scene) {
    if (cameras_need_idle(cameras))
        target_resize(cameras->set, 0, slots_used(cameras), true);
    size_t count = arrlenu(cameras->maps);
    target_frame_set_maps(frame, 0, gpu_batch_copy(frame->batch, cameras->maps, count * sizeof(Map)), count);
    frame->block.configurations->rules.flags =
        RULE_CHUNK_CULLING | RULE_TRUE_BOUNDS | gpu_scene->geometry.mask_rules |
        flag_if(gpu_scene->totals.triangles > TRIANGLES_WORTH_CULLING, RULE_NANITE_HZB | RULE_POST_PASS);
}

void cameras_free(Cameras *cameras) {
    arrfree(cameras->grids);
    arrfree(cameras->maps);
    arrfree(cameras->previous_maps);
}
