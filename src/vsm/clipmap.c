#include "vsm/clipmap.h"

#include "vsm/map_space.h"
#include "vsm/units.h"

static ivec3 fixed_axis(Vec3 axis) {
    return (ivec3){(int32_t)lround(axis.x * SUN_AXIS_UNIT), (int32_t)lround(axis.y * SUN_AXIS_UNIT),
                   (int32_t)lround(axis.z * SUN_AXIS_UNIT)};
}

// In centimetres along the map's axes, as rounded for the device.
static Vec3 in_light_space(const Map *map, Vec3 position) {
    Vec3 cm = in_cm(position);
    return (Vec3){vec3_dot(map_sun_axis(map, 0), cm), vec3_dot(map_sun_axis(map, 1), cm),
                  vec3_dot(map_sun_axis(map, 2), cm)};
}

double clipmap_radius(int level) {
    return ldexp(1, level + 1);
}

// The world-fixed address of the window's first page. sun_point() in mark/lights.glsl must round in the same way.
static int32_t window_start(double camera, int level) {
    double steps = floor((floor(camera) + clipmap_radius(level) / 2) / clipmap_radius(level));
    return (int32_t)(steps * MAP_PAGES / 4 - MAP_PAGES / 2.0);
}

Map clipmap_level(const Light *light, const Camera *camera, int level, const Settings *settings) {
    Vec3 l = light->direction;
    Vec3 u = light_right_axis(l);
    Vec3 v = vec3_cross(l, u);
    Map map = {.flags = MAP_SUN,
               .sun_axes = {fixed_axis(u), fixed_axis(v), fixed_axis(l)},
               .sun_level = level,
               .mip_end = 1,
               .size = {MAP_SIZE, MAP_SIZE}};
    double texels_per_cm = ldexp(1, -sun_texel_shift(level));
    double depth_per_cm = 0.5 / (clipmap_radius(level) * settings_real(settings, SETTING_CLIPMAP_Z_RANGE_SCALE));
    map_set_rows(&map, vec3_scale(u, texels_per_cm), vec3_scale(v, texels_per_cm), vec3_scale(l, -depth_per_cm));

    Vec3 eye = in_light_space(&map, camera->position);
    map.sun_depth_center = (int32_t)floor(eye.z);
    map.window = map.previous_window = (ivec2){window_start(eye.x, level), window_start(eye.y, level)};
    double pages_per_cm = texels_per_cm / PAGE_SIZE;
    map.coarse_page = (ivec2){(int32_t)floor(eye.x * pages_per_cm - 0.5) - map.window.x,
                              (int32_t)floor(eye.y * pages_per_cm - 0.5) - map.window.y};
    return map;
}

bool clipmap_keep_depth_range(Map *map, const Map *cached, const Settings *settings) {
    double radius = clipmap_radius(map->sun_level);
    double drift = fabs((double)map->sun_depth_center - cached->sun_depth_center);
    if (drift + radius > radius * settings_real(settings, SETTING_CLIPMAP_Z_RANGE_SCALE) *
                             settings_real(settings, SETTING_SIM_DEPTH_RANGE_GUARD))
        return false;
    map->sun_depth_center = cached->sun_depth_center;
    return true;
}

bool clipmap_is_coarse(int level, const Settings *settings) {
    return level == settings_int(settings, SETTING_CLIPMAP_LAST_LEVEL) ||
           (level >= settings_int(settings, SETTING_CLIPMAP_FIRST_COARSE_LEVEL) &&
            level <= settings_int(settings, SETTING_CLIPMAP_LAST_COARSE_LEVEL));
}

SunLevel clipmap_sun_level(const Map *map, const Camera *camera, double bias) {
    Vec3 eye = in_light_space(map, camera->position), cell = {floor(eye.x), floor(eye.y), floor(eye.z)};
    return (SunLevel){
        .axes = {device_vector(map_sun_axis(map, 0)), device_vector(map_sun_axis(map, 1)),
                 device_vector(map_sun_axis(map, 2))},
        .bias_factor = (float)exact_exp2(bias),
        .camera_cell = {(int32_t)cell.x, (int32_t)cell.y, (int32_t)cell.z},
        .camera_offset = device_vector(vec3_sub(eye, cell)),
    };
}

Sun clipmap_sun(const Map *maps, uint32_t first_map, const Camera *camera, double bias, const Settings *settings) {
    SunLevel first = clipmap_sun_level(maps, camera, 0);
    // At bias 0 a texel is one to two pixels.
    double factor = exact_exp2(bias) * camera_pixel_size(camera, camera_rules(settings)) * MAP_SIZE / 4;
    return (Sun){
        .axes = {first.axes[0], first.axes[1], first.axes[2]},
        .level_factor = (float)(camera->ortho_width > 0 ? factor * CM_PER_METRE : MAX(factor, 1)),
        .camera_cell = {first.camera_cell.x, first.camera_cell.y},
        .camera_offset = {first.camera_offset.x, first.camera_offset.y},
        .first_level = maps->sun_level,
        .last_level = settings_int(settings, SETTING_CLIPMAP_LAST_LEVEL),
        .first_map = first_map,
        .storage = maps->storage,
        .storage_halves = maps->storage_halves,
        .flags = maps->flags,
    };
}
