#include "scene/pose.h"

#include <string.h>

// A mirror goes into the scale's x, and shear stays in the basis.
static void split_matrix(Pose *pose) {
    if (!pose->is_matrix)
        return;
    Vec3 *basis = pose->basis;
    double lengths[3] = {vec3_length(basis[0]), vec3_length(basis[1]), vec3_length(basis[2])};
    if (vec3_dot(basis[0], vec3_cross(basis[1], basis[2])) < 0)
        lengths[0] = -lengths[0];
    for (int i = 0; i < 3; i++)
        basis[i] = lengths[i] != 0 ? vec3_scale(basis[i], 1 / lengths[i]) : POSE_IDENTITY.basis[i];
    pose->scale = (Vec3){lengths[0], lengths[1], lengths[2]};
    pose->is_matrix = false;
}

void pose_rotate(Pose *pose, Quat rotation) {
    split_matrix(pose);
    Affine turn = affine_from_parts((Vec3){0}, rotation, (Vec3){1, 1, 1});
    memcpy(pose->basis, turn.axis, sizeof pose->basis);
}

void pose_apply(Pose *pose, Vec3 *origin, const Event *event) {
    if (event->given & BIT(MATRIX)) {
        const Affine *matrix = event->matrix;
        *pose = (Pose){{matrix->axis[0], matrix->axis[1], matrix->axis[2]}, {1, 1, 1}, true};
        *origin = matrix->origin;
    }
    if (event->given & BIT(POSITION))
        *origin = event->position;
    if (event->given & BIT(ROTATION))
        pose_rotate(pose, event->rotation);
    if (event->given & BIT(SCALE)) {
        split_matrix(pose);
        pose->scale = event->scale;
    }
}

void pose_axes(const Pose *pose, double units_per_metre, Vec3 axes[3]) {
    axes[0] = vec3_scale(pose->basis[0], pose->scale.x / units_per_metre);
    axes[1] = vec3_scale(pose->basis[1], pose->scale.y / units_per_metre);
    axes[2] = vec3_scale(pose->basis[2], pose->scale.z / units_per_metre);
}
