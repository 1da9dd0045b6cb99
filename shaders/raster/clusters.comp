#version 460
// Draws small triangles, and leaves the others to raster/bin.comp.
#include "raster/clusters.glsl"
