// Unit quaternions for cameras, which look along their -Z with +Y up.
#pragma once

#include "base/maths.h"

#define ROTATION_IDENTITY ((Quat){0, 0, 0, 1})

// `axis` is 0, 1 or 2 for X, Y or Z.
Quat rotation_about(int axis, double radians);
// Applies `inner` first.
Quat rotation_multiply(Quat outer, Quat inner);
// The axes are orthonormal and right-handed.
Quat rotation_from_axes(Vec3 x, Vec3 y, Vec3 z);
// With a level horizon. `direction` may have any length.
Quat rotation_looking(Vec3 direction);
