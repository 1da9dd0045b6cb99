// What a level holds and where, as far as choosing a camera path and sparing the sky need it.
#pragma once

#include "assets/gltf.h"

typedef struct {
    uint32_t number; // a glTF's node, or a trace's handle
    const char *name, *mesh_name;
    const Mesh *mesh;
    Affine transform;
    bool is_hidden, is_water;
    Box bounds;
    bool is_sky;
} Placement;

// In the trace's space: a model's, scaled.
typedef struct {
    Mesh **meshes;         // stb_ds, by the glTF's mesh; NULL where unused
    Placement *placements; // stb_ds, largest first
    uint64_t triangles;
    Box bounds;             // without the sky
    Box focus;              // also without ground that reaches far beyond all else
    Vec3 *samples;          // stb_ds: the centres of a few thousand triangles, evenly picked
    size_t upright_samples; // how many of them are upright, like a wall
    double usual_triangle;  // their median size: the root of twice the area
    Box bulk;               // holds nine tenths of the samples in each axis
    Vec3 heart;             // where the detail is: the samples' median in each axis
} Survey;

// Loads, and so checks, every mesh. Free the survey whether or not this fails.
bool survey_model(Survey *survey, Gltf *gltf, double scale, Error *error);
// Or else, starting with a zeroed survey, add each instance without its last two fields, and then finish. That is false
// if there are no triangles.
void survey_add(Survey *survey, Placement placement);
bool survey_finish(Survey *survey);
void survey_free(Survey *survey);

// Whether the level is most likely in another unit than metres.
bool survey_looks_too_large(const Survey *survey);
bool survey_looks_too_small(const Survey *survey);

// Whether the point is well inside, so that the sky hides nothing from it.
bool sky_surrounds(const Placement *sky, Vec3 point);
// The larger of a box's two horizontal sizes.
double box_width(Box box);
Vec3 placed_vertex(const Placement *placement, uint32_t vertex);
