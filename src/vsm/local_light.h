// Spot, point and rect lights: one map for a spot, and six cube faces along the world's axes for the others.
#pragma once

#include "vsm/cameras.h"

// What a view can see, for testing many lights against it.
typedef struct {
    const Camera *camera; // NULL if the view is not in use
    double half_size[2];  // slopes with perspective, metres without
    double slack[2];      // from a sphere's radius to its reach across a side
    double pixel_size;
    double least_range; // for each metre from the camera
    double draw_distance_scale;
} Frustum;

Frustum frustum_of(const Camera *camera, const Settings *settings);
// Of an active camera, and without a pixel size. No light is too small or too far away for it.
Frustum frustum_without_limits(const Camera *camera);
// Whether its range meets the frustum, and it is neither too small nor too far away.
bool local_light_in_view(const Light *light, const Frustum *frustum);
// Whether the view needs nothing finer than the last mip anywhere in the light's range.
bool local_light_is_distant(const Light *light, const Frustum *frustum, double bias);

uint32_t local_light_faces(const Light *light);
// The face's geometry. Storage and the frame's flags are left to the caller.
Map local_light_map(const Light *light, uint32_t face);
// What marking needs. `maps` are the finished faces.
LocalLight local_light_seen(const Light *light, const Map *maps, uint32_t first_map, const Camera *camera, double bias);
