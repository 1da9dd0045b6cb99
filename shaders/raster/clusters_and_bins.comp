#version 460
// Draws small triangles and bins the others, which saves a GPU a step.
#define BINS
#include "raster/clusters.glsl"
