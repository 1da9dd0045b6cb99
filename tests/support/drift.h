// A small trace for light and resolution policies. A camera walks past boxes, one of which slides, under a sun, a spot
// light, a point light and a distant one. The ground fills the view. Lights move evenly, between two frames.
#pragma once

#include "support/pipeline.h"

enum { DRIFT_FRAMES = 24, DRIFT_FIRST = 3, DRIFT_LAST = 18, DRIFT_WIDTH = 160, DRIFT_HEIGHT = 96 };
enum { DRIFT_NONE = 0, DRIFT_SUN = 1, DRIFT_LOCALS = 2, DRIFT_ALL = 3 };

const char *drifting_trace(int movers);
// Where the lights that move are in a frame.
Vec3 drift_sun_direction(int frame);
Vec3 drift_lamp_position(int frame);
Vec3 drift_camera(int frame);
