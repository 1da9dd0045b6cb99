// The conventions in which camera paths are written, and the way from each to glTF's.
#pragma once

#include "import/camera_path.h"

// For people, with its units and up axis.
const char *path_space_description(PathSpace space);
double path_space_metres_per_unit(PathSpace space);
// Turns the axes, and leaves the units.
Vec3 path_space_direction(PathSpace space, Vec3 direction);
// In glTF's space, with `origin` added. Fails for a position that a trace cannot hold.
bool path_space_position(PathSpace space, Vec3 metres, Vec3 origin, Vec3 *position, Error *error);
// A camera's unit quaternion as that of a glTF camera.
Quat path_space_rotation(PathSpace space, Quat rotation);
// The space's own angles, in degrees, as a quaternion that is still in that space.
Quat path_space_angles(PathSpace space, double pitch, double yaw, double roll);
