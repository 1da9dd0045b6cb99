// What a model holds and where, as far as choosing a camera path and sparing the sky need it.
#pragma once

#include "assets/gltf.h"

typedef struct {
    uint32_t node;
    const Mesh *mesh;
    Affine transform;
    Box bounds;
    bool is_sky;
} Placement;

// In the trace's space: the model's, scaled.
typedef struct {
    Mesh **meshes;         // stb_ds, by the glTF's mesh; NULL where unused
    Placement *placements; // stb_ds, largest first
    uint64_t triangles;
    Box bounds; // without the sky
    Box focus;  // also without ground that reaches far beyond all else
    Vec3 heart; // where the detail is: the median of the vertices in each axis
} Survey;

// Loads, and so checks, every mesh. Free the survey whether or not this fails.
bool survey_model(Survey *survey, Gltf *gltf, double scale, Error *error);
void survey_free(Survey *survey);

// Whether the point is well inside, so that the sky hides nothing from it.
bool sky_surrounds(const Placement *sky, Vec3 point);
// The larger of a box's two horizontal sizes.
double box_width(Box box);
Vec3 placed_vertex(const Placement *placement, uint32_t vertex);
