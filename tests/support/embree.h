// Ground truth: rays cast by Embree against a Scene's full-detail meshes, posed by their clips and bent by wind.
// As in the rasterizer, one-sided materials are hit from the front only, and masked ones have holes.
#pragma once

#include "scene/scene.h"

typedef struct RayScene RayScene;

typedef struct {
    const Instance *instance; // NULL for a miss
    double distance;          // in lengths of the ray's direction
    Vec3 normal;              // of unit length, against the ray
} RayHit;

// Both copy the current frame's geometry, as floats about the first camera. `surfaces` has a bit for each Surface.
RayScene *rays_of_casters(const Scene *scene);
RayScene *rays_of_surfaces(const Scene *scene, uint32_t surfaces);
void rays_free(RayScene *rays);

// The first hit between `near` and `far`, which may be negative.
RayHit rays_cast(const RayScene *rays, Vec3 from, Vec3 direction, double near, double far);

// Through a point of the camera's viewport, in pixels from its top left corner. The distance is along its axis.
RayHit rays_cast_pixel(const RayScene *rays, const Camera *camera, double x, double y, Vec3 *position);

// Whether a place is within a local light's range and cone.
bool light_reaches(const Light *light, Vec3 from_light);
