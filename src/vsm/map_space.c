#include "vsm/map_space.h"

#include "vsm/units.h"

Vec3 light_right_axis(Vec3 direction) {
    return vec3_normalize(vec3_cross(direction, fabs(direction.y) > 0.99 ? (Vec3){0, 0, 1} : (Vec3){0, 1, 0}));
}

void map_set_rows(Map *map, Vec3 x, Vec3 y, Vec3 z) {
    map->rows[0] = device_row(x);
    map->rows[1] = device_row(y);
    map->rows[2] = device_row(z);
    // z points away from the viewer with perspective, and towards it without.
    bool right_handed = vec3_dot(x, vec3_cross(y, z)) > 0;
    map->flags |= flag_if(right_handed == !!(map->flags & MAP_PERSPECTIVE), MAP_MIRRORED);
}

Vec3 map_sun_axis(const Map *map, int axis) {
    ivec3 fixed = map->sun_axes[axis];
    return vec3_scale((Vec3){fixed.x, fixed.y, fixed.z}, 1 / SUN_AXIS_UNIT);
}

static Vec3 row_of(const Map *map, int row) {
    return (Vec3){map->rows[row].x, map->rows[row].y, map->rows[row].z};
}

// The world position, in centimetres, of view space's origin; for a sun, with x and y from the window's corner.
static Vec3 origin_of(const Map *map) {
    if (!(map->flags & MAP_SUN)) {
        Vec3 eye = vec3_add((Vec3){map->cell.x, map->cell.y, map->cell.z},
                            (Vec3){map->offset.x, map->offset.y, map->offset.z});
        double back = map->flags & MAP_PERSPECTIVE ? 0 : -1 / ((double)map->rows[2].w * map->rows[2].w);
        return vec3_add(eye, vec3_scale(row_of(map, 2), back));
    }
    double page = ldexp(1, sun_page_shift(map->sun_level));
    Affine axes = {.axis = {map_sun_axis(map, 0), map_sun_axis(map, 1), map_sun_axis(map, 2)}};
    return affine_vector(
        &axes, (Vec3){map->window.x * page, map->window.y * page, map->sun_depth_center + 0.5 / map->rows[2].w});
}

// From directions in view space to directions in the world.
static Affine inverse_rows(const Map *map) {
    return affine_inverse_transposed(&(Affine){.axis = {row_of(map, 0), row_of(map, 1), row_of(map, 2)}});
}

Affine map_to_world(const Map *map) {
    Affine in_cm = inverse_rows(map), world = {.origin = vec3_scale(origin_of(map), 1 / CM_PER_METRE)};
    in_cm.axis[2] = affine_vector(&in_cm, (Vec3){-map->center.x, -map->center.y, 1});
    for (int i = 0; i < 3; i++)
        world.axis[i] = vec3_scale(in_cm.axis[i], 1 / CM_PER_METRE);
    return world;
}

// A homogeneous point of `map`'s view space, as (x, y, depth, w) in `previous`'s window. The Quat is only four numbers.
static Quat in_previous(const Map *map, const Map *previous, Vec3 view, double weight) {
    Affine inverse = inverse_rows(map);
    Vec3 world =
        vec3_add(affine_vector(&inverse, view), vec3_scale(vec3_sub(origin_of(map), origin_of(previous)), weight));
    double old_z = vec3_dot(row_of(previous, 2), world);
    bool perspective = previous->flags & MAP_PERSPECTIVE;
    double w = perspective ? old_z : weight;
    return (Quat){vec3_dot(row_of(previous, 0), world) + previous->center.x * w,
                  vec3_dot(row_of(previous, 1), world) + previous->center.y * w, perspective ? weight : old_z, w};
}

void map_link_previous(Map *map, const Map *previous) {
    bool perspective = map->flags & MAP_PERSPECTIVE;
    Quat columns[4] = {
        in_previous(map, previous, (Vec3){1, 0, 0}, 0),
        in_previous(map, previous, (Vec3){0, 1, 0}, 0),
        in_previous(map, previous, (Vec3){0, 0, !perspective}, perspective),
        in_previous(map, previous, (Vec3){-map->center.x, -map->center.y, perspective}, !perspective),
    };
    for (int row = 0; row < 4; row++) {
        float entries[4];
        for (int i = 0; i < 4; i++)
            entries[i] = device_float((double[]){columns[i].x, columns[i].y, columns[i].z, columns[i].w}[row]);
        map->to_previous[row] = (vec4){entries[0], entries[1], entries[2], entries[3]};
    }
    map->flags |= MAP_REPROJECT;
}
