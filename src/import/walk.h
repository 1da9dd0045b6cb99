// A camera path at a person's eye level, over the floor of a level.
#pragma once

#include "import/camera_path.h"
#include "import/survey.h"

// It lasts at least `seconds`, and goes on for up to `most_seconds` while there is floor left to visit. False, with an
// empty path, if there is no room to walk.
bool walk_make(CameraPath *path, const Survey *survey, double seconds, double most_seconds);
