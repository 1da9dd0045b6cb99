#include "trace/space.h"

#include <stddef.h>

const char *const SPACE_NAMES[] = {"gltf", "unreal", "unity", NULL};

double space_units_per_metre(Space space) {
    return space == SPACE_UNREAL ? 100 : 1;
}

Vec3 space_forward(Space space) {
    static const Vec3 forward[] = {[SPACE_GLTF] = {0, 0, -1}, [SPACE_UNREAL] = {1, 0, 0}, [SPACE_UNITY] = {0, 0, 1}};
    return forward[space];
}

bool space_is_clockwise(Space space) {
    return space == SPACE_UNITY;
}

// Negation is written as 0 - x here, which never makes a negative zero.
Vec3 space_direction(Space space, Vec3 direction) {
    return space == SPACE_UNITY ? (Vec3){0 - direction.x, direction.y, direction.z} : space_scale(space, direction);
}

Vec3 space_position(Space space, Vec3 position) {
    if (space == SPACE_GLTF)
        return position;
    double units = space_units_per_metre(space);
    return space_direction(space, (Vec3){position.x / units, position.y / units, position.z / units});
}

Vec3 space_scale(Space space, Vec3 scale) {
    return space == SPACE_UNREAL ? (Vec3){scale.x, scale.z, scale.y} : scale;
}

Quat space_rotation(Space space, Quat rotation) {
    if (space == SPACE_GLTF)
        return rotation;
    // Both other spaces are mirror images of glTF's, and a mirror reverses the sense of a turn.
    Vec3 axis = space_direction(space, (Vec3){rotation.x, rotation.y, rotation.z});
    return (Quat){0 - axis.x, 0 - axis.y, 0 - axis.z, rotation.w};
}

Affine space_transform(Space space, const Affine *transform) {
    Affine result = AFFINE_IDENTITY;
    // Each mapping of the axes is its own inverse.
    for (int i = 0; i < 3; i++)
        result.axis[i] = space_direction(space, affine_vector(transform, space_direction(space, result.axis[i])));
    result.origin = space_position(space, transform->origin);
    return result;
}

Quat rotation_from_rotator(double pitch, double yaw, double roll) {
    double half = PI / 360;
    double sp = exact_sin(pitch * half), cp = exact_cos(pitch * half);
    double sy = exact_sin(yaw * half), cy = exact_cos(yaw * half);
    double sr = exact_sin(roll * half), cr = exact_cos(roll * half);
    // The product of turns by yaw about Z, by -pitch about Y and by -roll about X.
    return (Quat){sy * sp * cr - cy * cp * sr, -cy * sp * cr - sy * cp * sr, sy * cp * cr - cy * sp * sr,
                  cy * cp * cr + sy * sp * sr};
}
