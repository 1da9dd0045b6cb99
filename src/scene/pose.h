// The rotation and scale of a transform, kept apart so that an event can replace one and leave the other.
#pragma once

#include "trace/event.h"

typedef struct {
    Vec3 basis[3];
    Vec3 scale;
    bool is_matrix; // then `basis` holds the matrix's own axes, and `scale` is 1
} Pose;

#define POSE_IDENTITY ((Pose){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {1, 1, 1}, false})

// Takes the event's transform fields.
void pose_apply(Pose *pose, Vec3 *origin, const Event *event);
void pose_rotate(Pose *pose, Quat rotation);
// For a mesh whose unit is 1 / `units_per_metre` metres.
void pose_axes(const Pose *pose, double units_per_metre, Vec3 axes[3]);
