// A sun's clipmap: level L has radius 2^(L+1) cm, and its window follows the camera in steps of that.
#pragma once

#include "vsm/cameras.h"

// In centimetres. The level's map is four of these wide.
double clipmap_radius(int level);
// The level's geometry about a camera, with a new depth range. Storage and the frame's flags are left to the caller.
Map clipmap_level(const Light *light, const Camera *camera, int level, const Settings *settings);
// Takes over the depth range that the level's pages were drawn with. False if the camera has drifted too far from it.
bool clipmap_keep_depth_range(Map *map, const Map *cached, const Settings *settings);
bool clipmap_is_coarse(int level, const Settings *settings);

// What marking needs of a finished level that has a pose or a bias of its own.
SunLevel clipmap_sun_level(const Map *map, const Camera *camera, double bias);
// What marking needs. `maps` are the finished levels.
Sun clipmap_sun(const Map *maps, uint32_t first_map, const Camera *camera, double bias, const Settings *settings);
