// What all kinds of Map have in common.
#pragma once

#include "base/maths.h"
#include "common/pages.h"

#define SUN_AXIS_UNIT 1073741824.0 // 2^30, a length of 1 in Map.sun_axes

// A unit vector across a light's direction. It is level, unless the light points nearly up or down.
Vec3 light_right_axis(Vec3 direction);

// Sets the rows, and MAP_MIRRORED to suit them. MAP_PERSPECTIVE must be set already.
void map_set_rows(Map *map, Vec3 x, Vec3 y, Vec3 z);
// 0 and 1 lie across the light, and 2 along it.
Vec3 map_sun_axis(const Map *map, int axis);
// To metres, for a light's map: from (x, y, depth) with x and y in texels of its window at mip 0, or with perspective
// from (x, y, 1) / depth.
Affine map_to_world(const Map *map);
// Lets occlusion culling guess from the depths that were drawn for `previous`.
void map_link_previous(Map *map, const Map *previous);
