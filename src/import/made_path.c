#include "import/made_path.h"

#include "base/memory.h"
#include "import/rotation.h"
#include "import/walk.h"

#define MIN_SIZE 0.01 // metres, so that a flat model has an extent

enum { STEPS = 240, LONGEST_WALK_SECONDS = 120 };

static Box widened(Box box) {
    Vec3 margin = {MIN_SIZE / 2, 0, MIN_SIZE / 2};
    return (Box){vec3_sub(box.min, margin), vec3_add(box.max, margin)};
}

static void add_pose(CameraPath *path, double time, Vec3 position, Vec3 target) {
    arrput(path->poses, ((CameraPose){time, position, .rotation = rotation_looking(vec3_sub(target, position))}));
}

static Vec3 on_ellipse(Vec3 center, Vec3 radii, double turns) {
    double angle = 2 * PI * turns;
    return (Vec3){center.x + radii.x * exact_sin(angle), center.y + radii.y, center.z + radii.z * exact_cos(angle)};
}

// `half_view` is the tangent of half the narrower field of view.
static void make_orbit(CameraPath *path, Box focus, double seconds, double half_view) {
    // A tall model must fit the view; a wide one may fill it.
    Vec3 extent = box_extent(focus);
    double radius = MAX(1.1 * vec3_length(extent), box_width(focus) / 2 + extent.y / half_view);
    for (int step = 0; step <= STEPS; step++) {
        Vec3 position = on_ellipse(box_center(focus), (Vec3){radius, radius / 2, radius}, (double)step / STEPS);
        add_pose(path, seconds * step / STEPS, position, box_center(focus));
    }
    path->description = format_text("one orbit of the scene, %.4g m from its centre", radius);
}

static void make_flyover(CameraPath *path, Box focus, double seconds) {
    double clearance = box_width(focus) / 10;
    Vec3 from = {focus.min.x, focus.max.y + clearance, focus.max.z};
    Vec3 travel = {focus.max.x - focus.min.x, 0, focus.min.z - focus.max.z};
    // Looking down at 45 degrees, the view runs from one corner to the other.
    double drop = from.y - box_center(focus).y;
    Vec3 lead = vec3_scale(vec3_normalize(travel), drop);
    for (int end = 0; end <= 1; end++) {
        Vec3 above_target = vec3_add(from, vec3_scale(travel, 0.1 + 0.8 * end));
        add_pose(path, seconds * end, vec3_sub(above_target, lead), vec3_sub(above_target, (Vec3){0, drop, 0}));
    }
    path->description = format_text("a flyover from corner to corner, %.4g m above the highest point", clearance);
}

CameraPath camera_path_make(const MadePathOptions *options, const Survey *survey) {
    Box focus = widened(survey->focus);
    CameraPath path = {0};
    double most_seconds = options->may_last_longer ? LONGEST_WALK_SECONDS : 0;
    if (options->kind == MADE_WALK && walk_make(&path, survey, options->seconds, most_seconds))
        return path;
    if (options->kind == MADE_WALK)
        warning("the scene, %.3g m wide, has no floor with room to walk, so the camera orbits it", box_width(focus));
    double narrowing = MIN(1, (double)options->resolution[1] / options->resolution[0]);
    if (options->kind == MADE_FLYOVER)
        make_flyover(&path, focus, options->seconds);
    else
        make_orbit(&path, focus, options->seconds, exact_tan(options->fov * PI / 360) * narrowing);
    return path;
}
