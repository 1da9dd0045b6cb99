// A small trace for cache policies: the camera cuts between a few posts on a plain with boxes, under a sun that shines
// straight down. That makes a page's place and its casters a matter of arithmetic.
#pragma once

#include "support/pipeline.h"

#define PATROL_FRAMES 72
#define PATROL_POOL 44 // a little above the demand
#define PATROL_SETTINGS "DynamicRes.MaxResolutionLodBias=0 UseReceiverMaskDirectional=0 MarkCoarsePagesDirectional=0"

// `events` are added to the first frame.
const char *patrol_trace(const char *events);
Vec3 patrol_camera(int64_t frame);
// The triangles of the casters that reach into a page of the sun.
uint32_t patrol_triangles(const PageRecord *page);
// From a camera to the centre of a page of such a sun, across the light, in metres.
double distance_to_page(Vec3 camera, const PageRecord *page);
