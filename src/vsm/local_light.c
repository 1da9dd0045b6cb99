#include "vsm/local_light.h"

#include "vsm/map_space.h"
#include "vsm/units.h"

Frustum frustum_without_limits(const Camera *camera) {
    bool perspective = camera->ortho_width == 0;
    double half_width = perspective ? exact_tan(camera->fov / 2) : camera->ortho_width / 2;
    Frustum frustum = {.camera = camera,
                       .half_size = {half_width, half_width * camera->viewport[3] / camera->viewport[2]},
                       .draw_distance_scale = INFINITY};
    for (int i = 0; i < 2; i++)
        frustum.slack[i] = perspective ? sqrt(1 + frustum.half_size[i] * frustum.half_size[i]) : 1;
    return frustum;
}

Frustum frustum_of(const Camera *camera, const Settings *settings) {
    if (!camera->active)
        return (Frustum){0};
    Frustum frustum = frustum_without_limits(camera);
    frustum.pixel_size = camera_pixel_size(camera, camera_rules(settings));
    frustum.draw_distance_scale = settings_real(settings, SETTING_LIGHT_MAX_DRAW_DISTANCE_SCALE);
    if (camera->ortho_width == 0)
        frustum.least_range = frustum.half_size[0] * settings_real(settings, SETTING_MIN_SCREEN_RADIUS_FOR_LIGHTS);
    return frustum;
}

bool local_light_in_view(const Light *light, const Frustum *frustum) {
    const Camera *camera = frustum->camera;
    if (!camera)
        return false;
    Vec3 away = vec3_sub(light->position, camera->position);
    double distance = vec3_length(away);
    if (light->range < distance * frustum->least_range ||
        (isfinite(light->draw_distance) && distance > light->draw_distance * frustum->draw_distance_scale))
        return false;
    double ahead = vec3_dot(away, camera->forward);
    double spread = camera->ortho_width > 0 ? 1 : ahead;
    return ahead + light->range >= camera->near &&
           fabs(vec3_dot(away, camera->right)) <= frustum->half_size[0] * spread + frustum->slack[0] * light->range &&
           fabs(vec3_dot(away, camera->up)) <= frustum->half_size[1] * spread + frustum->slack[1] * light->range;
}

// Texels of mip 0 to a unit of slope.
static double focal_length(const Light *light) {
    return MAP_SIZE / 2.0 / (light->type == LIGHT_SPOT ? exact_tan(light->cone) : 1);
}

// The smallest pixel in range, against the largest texel.
bool local_light_is_distant(const Light *light, const Frustum *frustum, double bias) {
    const Camera *camera = frustum->camera;
    double nearest = vec3_dot(vec3_sub(light->position, camera->position), camera->forward) - light->range;
    double pixel = frustum->pixel_size * (camera->ortho_width > 0 ? 1 : MAX(nearest, camera->near));
    return pixel * exact_exp2(bias) * focal_length(light) / light->range >= 1 << (MAP_MIPS - 1);
}

uint32_t local_light_faces(const Light *light) {
    return light->type == LIGHT_SPOT ? 1 : 6;
}

static Vec3 world_axis(uint32_t axis) {
    return (Vec3){axis % 3 == 0, axis % 3 == 1, axis % 3 == 2};
}

// As on_face() in the shaders.
static Affine face_axes(const Light *light, uint32_t face) {
    if (light->type != LIGHT_SPOT)
        return (Affine){.axis = {world_axis(face / 2 + 1), world_axis(face / 2 + 2),
                                 vec3_scale(world_axis(face / 2), face % 2 ? -1 : 1)}};
    Vec3 ahead = light->direction;
    Vec3 right = light_right_axis(ahead);
    return (Affine){.axis = {right, vec3_cross(ahead, right), ahead}};
}

// The near plane is 1 cm from the light.
Map local_light_map(const Light *light, uint32_t face) {
    Affine axes = face_axes(light, face);
    double focal = focal_length(light);
    Map map = {.flags = MAP_PERSPECTIVE,
               .range = (float)(light->range * CM_PER_METRE),
               .cm_per_unit = {(float)(1 / focal), (float)(1 / focal), 1},
               .mip_end = MAP_MIPS,
               .center = {MAP_SIZE / 2.0F, MAP_SIZE / 2.0F},
               .size = {MAP_SIZE, MAP_SIZE}};
    map_set_rows(&map, vec3_scale(axes.axis[0], focal), vec3_scale(axes.axis[1], focal), axes.axis[2]);
    split_position(light->position, &map.cell, &map.offset);
    return map;
}

LocalLight local_light_seen(const Light *light, const Map *maps, uint32_t first_map, const Camera *camera,
                            double bias) {
    Affine axes = face_axes(light, 0);
    return (LocalLight){
        .position = device_vector(in_cm(vec3_sub(light->position, camera->position))),
        .range = maps->range,
        .direction = device_vector(light->direction),
        .cos_cone = light->type == LIGHT_SPOT ? (float)exact_cos(light->cone) : 0,
        .right = device_vector(axes.axis[0]),
        .focal = maps->rows[0].w,
        .up = device_vector(axes.axis[1]),
        .mip_factor = (float)(maps->rows[0].w * exact_exp2(bias)),
        .type = light->type == LIGHT_SPOT    ? LOCAL_SPOT
                : light->type == LIGHT_POINT ? LOCAL_POINT
                                             : LOCAL_RECT,
        .first_map = first_map,
        .storage = maps->storage,
        .storage_halves = maps->storage_halves,
    };
}
