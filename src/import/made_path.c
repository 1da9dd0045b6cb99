#include "import/made_path.h"

#include "base/memory.h"
#include "import/floor_map.h"
#include "import/rotation.h"

#define EYE_HEIGHT 1.7    // metres
#define WALKING_SPEED 3.0 // metres a second: a player's jog
#define DETAIL_BONUS 0.02 // in Route.cost, for circling the densest geometry
#define COVER_COST 1.0    // of a metre under a roof, in metres climbed
#define MIN_SIZE 0.01     // metres, so that a flat model has an extent

enum { STEPS = 240, OFF_FLOOR_COST = 10, LOOP_CHOICES = 14, SMOOTHING_STEPS = 3 };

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

// Part of an ellipse.
typedef struct {
    Vec3 points[STEPS + 1]; // on the floor
    double length, cost;
} Route;

// Climbing costs, and so does walking where there is no floor, or under cover: that is mostly inside a hollow prop.
static void drape(Route *route, const FloorMap *floors) {
    double height = floors->area.min.y;
    for (int step = 0; step <= STEPS; step++) {
        Vec3 *point = &route->points[step];
        Floor floor = floor_map_at(floors, point->x, point->z);
        if (floor.is_covered)
            route->cost += COVER_COST * route->length / STEPS;
        if (isnan(floor.height))
            route->cost += OFF_FLOOR_COST * route->length / STEPS;
        else if (step > 0)
            route->cost += fabs(floor.height - height);
        point->y = height = isnan(floor.height) ? height : floor.height;
    }
}

static Route plan_route(const FloorMap *floors, Vec3 center, double size, double start, double max_length) {
    Vec3 radii = vec3_scale(box_extent(floors->area), size);
    double circumference = 2 * PI * sqrt((radii.x * radii.x + radii.z * radii.z) / 2);
    double turns = MIN(1, max_length / circumference);
    Route route = {.length = turns * circumference};
    for (int step = 0; step <= STEPS; step++)
        route.points[step] = on_ellipse(center, radii, start + turns * step / STEPS);
    drape(&route, floors);
    // Among level routes, a low one a third of the way out sees the most: a high one is likely on a roof.
    double altitude = (route.points[0].y - floors->area.min.y) / MAX(MIN_SIZE, box_width(floors->area));
    route.cost = route.cost / route.length + fabs(size - 0.35) / 10 + altitude;
    return route;
}

static Route most_level_route(const FloorMap *floors, Vec3 center, double max_length) {
    Route best = {.cost = INFINITY};
    for (int size = 0; size < LOOP_CHOICES; size++) {
        for (int start = 0; start < LOOP_CHOICES; start++) {
            Route route = plan_route(floors, center, 0.1 + 0.85 * size / (LOOP_CHOICES - 1),
                                     (double)start / LOOP_CHOICES, max_length);
            if (route.cost < best.cost)
                best = route;
        }
    }
    return best;
}

// The whole scene's map finds the route, and a closer one its heights.
static Route find_route(const Survey *survey, Box focus, double eye, double max_length) {
    FloorMap *floors = NEW(FloorMap);
    floor_map_build(floors, survey, focus, 1.1 * eye);
    Route route = most_level_route(floors, survey->heart, max_length);
    Route central = most_level_route(floors, box_center(focus), max_length);
    if (central.cost + DETAIL_BONUS < route.cost)
        route = central;
    Box area = BOX_EMPTY;
    for (int step = 0; step <= STEPS; step++)
        area = box_with_point(area, route.points[step]);
    floor_map_build(floors, survey, widened(area), 1.1 * eye);
    drape(&route, floors);
    free(floors);
    return route;
}

static double smoothed_height(const Route *route, int step) {
    double sum = 0;
    for (int other = step - SMOOTHING_STEPS; other <= step + SMOOTHING_STEPS; other++)
        sum += route->points[CLAMP(other, 0, STEPS)].y;
    return sum / (2 * SMOOTHING_STEPS + 1);
}

static void make_walk(CameraPath *path, const Survey *survey, Box focus, double seconds) {
    double eye = MIN(EYE_HEIGHT, box_width(focus) / 4);
    Route route = find_route(survey, focus, eye, WALKING_SPEED * seconds);
    for (int step = 0; step <= STEPS; step++) {
        Vec3 position = route.points[step];
        position.y = smoothed_height(&route, step) + eye;
        // Between ahead and the centre, where the scene is.
        Vec3 ahead = vec3_sub(route.points[MIN(step + 1, STEPS)], route.points[MAX(step - 1, 0)]);
        Vec3 inward = vec3_sub(survey->heart, position);
        ahead.y = inward.y = 0;
        Vec3 gaze = vec3_add(vec3_normalize(ahead), vec3_scale(vec3_normalize(inward), 0.6));
        add_pose(path, seconds * step / STEPS, position, vec3_add(position, (Vec3){gaze.x, -0.1, gaze.z}));
    }
    path->description = format_text("a walk of %.4g m, %.3g m above the floor", route.length, eye);
}

CameraPath camera_path_make(MadePathKind kind, const Survey *survey, double seconds, double half_view) {
    Box focus = widened(survey->focus);
    CameraPath path = {0};
    if (kind == MADE_ORBIT)
        make_orbit(&path, focus, seconds, half_view);
    else if (kind == MADE_FLYOVER)
        make_flyover(&path, focus, seconds);
    else
        make_walk(&path, survey, focus, seconds);
    return path;
}
