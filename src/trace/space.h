// The coordinate conventions that a trace may be written in, and the way from each to glTF's.
// Axes map as the engines' glTF exporters map them, so that a recording lines up with an exported level.
#pragma once

#include "base/maths.h"

typedef enum { SPACE_GLTF, SPACE_UNREAL, SPACE_UNITY } Space;

// By Space, then NULL.
extern const char *const SPACE_NAMES[];

double space_units_per_metre(Space space);
// Where an unrotated camera or light of this space looks, in glTF space. Its up is +Y.
Vec3 space_forward(Space space);
// Whether a triangle's corners must be reversed to run counter-clockwise seen from its front.
bool space_is_clockwise(Space space);

Vec3 space_direction(Space space, Vec3 direction);
Vec3 space_position(Space space, Vec3 position);
Vec3 space_scale(Space space, Vec3 scale);
Quat space_rotation(Space space, Quat rotation);
Affine space_transform(Space space, const Affine *transform);

// Unreal's rotator, in degrees, as a quaternion that is still in Unreal's space.
Quat rotation_from_rotator(double pitch, double yaw, double roll);
