#include "import/path_space.h"

#include "import/rotation.h"
#include "trace/limits.h"
#include "trace/space.h"

enum { X, Y, Z };

static bool is_trace_space(PathSpace space) {
    _Static_assert(PATH_UNREAL == (int)SPACE_UNREAL && PATH_UNITY == (int)SPACE_UNITY, "they are cast");
    return space <= PATH_UNITY;
}

const char *path_space_description(PathSpace space) {
    static const char *const descriptions[] = {
        [PATH_GLTF] = "gltf space (metres, Y up)",   [PATH_UNREAL] = "unreal space (centimetres, Z up)",
        [PATH_UNITY] = "unity space (metres, Y up)", [PATH_BLENDER] = "blender space (metres, Z up)",
        [PATH_TUM] = "tum space (metres, Z up)",     [PATH_KITTI] = "kitti space (metres, Y down)",
    };
    return descriptions[space];
}

double path_space_metres_per_unit(PathSpace space) {
    return is_trace_space(space) ? 1 / space_units_per_metre((Space)space) : 1;
}

Vec3 path_space_direction(PathSpace space, Vec3 direction) {
    if (is_trace_space(space))
        return space_direction((Space)space, direction);
    if (space == PATH_KITTI)
        return (Vec3){direction.x, 0 - direction.y, 0 - direction.z};
    return (Vec3){direction.x, direction.z, 0 - direction.y};
}

bool path_space_position(PathSpace space, Vec3 metres, Vec3 origin, Vec3 *position, Error *error) {
    *position = vec3_add(path_space_direction(space, metres), origin);
    return vec3_length(*position) <= MAX_DISTANCE ||
           fail_input(error, "the position is more than %.0f km from the origin", MAX_DISTANCE / 1000);
}

Quat path_space_rotation(PathSpace space, Quat rotation) {
    if (is_trace_space(space))
        return rotation_multiply(space_rotation((Space)space, rotation), rotation_looking(space_forward((Space)space)));
    // A camera of computer vision looks along +Z with +Y down.
    const Quat half_turn = {1, 0, 0, 0};
    Quat world = space == PATH_KITTI ? half_turn : rotation_about(X, -PI / 2);
    return rotation_multiply(world, space == PATH_BLENDER ? rotation : rotation_multiply(rotation, half_turn));
}

static Quat turn(int axis, double degrees, Quat inner) {
    return rotation_multiply(rotation_about(axis, degrees * PI / 180), inner);
}

Quat path_space_angles(PathSpace space, double pitch, double yaw, double roll) {
    pitch = fmod(pitch, 720), yaw = fmod(yaw, 720), roll = fmod(roll, 720);
    if (space == PATH_UNREAL)
        return rotation_from_rotator(pitch, yaw, roll);
    if (space == PATH_BLENDER)
        return turn(Z, yaw, turn(Y, roll, turn(X, pitch, ROTATION_IDENTITY)));
    if (space == PATH_TUM)
        return turn(Z, yaw, turn(Y, pitch, turn(X, roll, ROTATION_IDENTITY)));
    return turn(Y, yaw, turn(X, pitch, turn(Z, roll, ROTATION_IDENTITY)));
}
