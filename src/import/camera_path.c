#include "import/camera_path.h"

#include "base/memory.h"

// In frames. A spreadsheet's 0.017 s means frame 1 at 60 frames a second, though it is slightly later.
#define ROUNDING_ALLOWANCE 0.05

void camera_path_free(CameraPath *path) {
    for (size_t i = 0; i < arrlenu(path->poses); i++)
        free(path->poses[i].mark);
    arrfree(path->poses);
    free(path->description);
    *path = (CameraPath){0};
}

void camera_path_warn_if_far(const CameraPath *path, Box scene) {
    Box visited = BOX_EMPTY;
    for (size_t i = 0; i < arrlenu(path->poses); i++)
        visited = box_with_point(visited, path->poses[i].position);
    Vec3 extent = box_extent(scene);
    double distance = vec3_length(vec3_sub(box_center(visited), box_center(scene)));
    if (!box_is_empty(scene) && distance > 20 * MAX(1, vec3_length(extent)))
        warning("the camera path lies %.0f m from a scene %.3g m wide; check --path-space, --path-origin and --scale",
                distance, 2 * MAX(extent.x, extent.z));
}

double camera_path_duration(const CameraPath *path) {
    return arrlast(path->poses).time;
}

double frames_through(double seconds, double fps) {
    return ceil(seconds * fps - ROUNDING_ALLOWANCE) + 1;
}

static bool is_reached(const CameraPose *pose, double fps, double frame) {
    if (pose->cut || pose->mark)
        return frames_through(pose->time, fps) <= frame + 1;
    return pose->time <= frame / fps;
}

static CameraPose between(const CameraPose *from, const CameraPose *to, double time) {
    CameraPose pose = {time, from->position, from->rotation, .fov = from->fov};
    if (!to || to->cut || time <= from->time)
        return pose;
    double share = (time - from->time) / (to->time - from->time);
    pose.position = vec3_add(from->position, vec3_scale(vec3_sub(to->position, from->position), share));
    pose.rotation = quat_slerp(from->rotation, to->rotation, share);
    pose.fov += (to->fov - from->fov) * share;
    return pose;
}

CameraPose path_sample(PathSampler *sampler, double frame) {
    // A frame that was worked out from a time may be off in its last digits.
    frame = fabs(frame - round(frame)) < 1e-4 ? round(frame) : frame;
    const CameraPose *poses = sampler->path->poses;
    size_t count = arrlenu(poses);
    bool cut = false;
    char *mark = NULL;
    for (; sampler->reached < count && is_reached(&poses[sampler->reached], sampler->fps, frame); sampler->reached++) {
        cut |= poses[sampler->reached].cut;
        mark = poses[sampler->reached].mark ? poses[sampler->reached].mark : mark;
    }
    const CameraPose *next = sampler->reached < count ? &poses[sampler->reached] : NULL;
    CameraPose pose = between(&poses[sampler->reached - 1], next, frame / sampler->fps);
    pose.cut = cut;
    pose.mark = mark;
    return pose;
}
