#include "import/walk.h"

#include "base/memory.h"
#include "base/text.h"
#include "import/rotation.h"
#include "import/tour.h"
#include "trace/limits.h"

#include <assert.h>

// In metres, seconds and radians.
#define EYE_HEIGHT 1.7
#define ABOVE_THE_EYES 0.1
#define SPEED 1.5
#define POSE_INTERVAL 0.1
#define BEND_RADIUS 1.0 // about; what the grid's corners are rounded to
#define STRIDE 0.3      // likewise for the steps of a stair
#define LOOK_AHEAD 2.0
#define TURN_RATE (PI / 2)

enum { MAX_PLANNED_STEPS = 30000 };

// A point of the route.
typedef struct {
    Vec3 at;
    uint32_t cell;   // the one that it lies in
    double distance; // along the route
} Footprint;

static uint32_t cell_at(const Floor *floor, uint32_t near, Vec3 at) {
    Vec3 offset = vec3_scale(vec3_sub(at, floor_point(floor, near)), 1 / floor->cell_width);
    double x = round(offset.x), z = round(offset.z);
    return fabs(x) <= 1 && fabs(z) <= 1 ? floor_step(floor, near, (int)x, (int)z) : NO_CELL;
}

static Vec3 mean_around(const Footprint *print) {
    return vec3_scale(vec3_add(vec3_add(print[-1].at, print[1].at), vec3_scale(print->at, 2)), 0.25);
}

// What is averaged n times spreads over about the root of n neighbours.
static int passes_to_spread(const Floor *floor, double metres) {
    return (int)(metres * metres / (floor->cell_width * floor->cell_width)) + 1;
}

// A footprint moves only to where it is still a step from the one before and the one after.
static void round_corners(const Floor *floor, Footprint *prints, size_t count) {
    for (int pass = passes_to_spread(floor, BEND_RADIUS); pass > 0; pass--) {
        for (Footprint *print = prints + 1; print + 1 < prints + count; print++) {
            Vec3 at = mean_around(print);
            uint32_t cell = cell_at(floor, print[-1].cell, at);
            if (cell != NO_CELL && cell == cell_at(floor, print[1].cell, at))
                *print = (Footprint){at, .cell = cell};
        }
    }
}

static void raise_to_eye_level(const Floor *floor, Footprint *prints, size_t count) {
    for (Footprint *print = prints; print < prints + count; print++)
        print->at.y = floor_point(floor, print->cell).y + EYE_HEIGHT;
    for (int pass = passes_to_spread(floor, 2 * STRIDE); pass > 0; pass--) {
        for (Footprint *print = prints + 1; print + 1 < prints + count; print++) {
            double ceiling = floor_point(floor, print->cell).y + floor->cells[print->cell].headroom;
            print->at.y = MIN(mean_around(print).y, ceiling - ABOVE_THE_EYES);
        }
    }
}

static Footprint *lay_route(const Floor *floor, const Tour *tour) {
    Footprint *prints = NULL;
    size_t count = arrlenu(tour->cells);
    assert(count > 1);
    for (size_t i = 0; i < count; i++)
        arrput(prints, ((Footprint){floor_point(floor, tour->cells[i]), .cell = tour->cells[i]}));
    round_corners(floor, prints, count);
    raise_to_eye_level(floor, prints, count);
    for (size_t i = 1; i < count; i++)
        prints[i].distance = prints[i - 1].distance + vec3_length(vec3_sub(prints[i].at, prints[i - 1].at));
    return prints;
}

// The first footprint that is not before `distance`, or else the last; but never the first.
static size_t footprint_at(const Footprint *prints, double distance) {
    size_t low = 1;
    for (size_t high = arrlenu(prints) - 1; low < high;) {
        size_t middle = (low + high) / 2;
        if (prints[middle].distance < distance)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Past the route's end, the walker comes back along it.
static Vec3 point_at(const Footprint *prints, double distance) {
    double length = arrlast(prints).distance;
    distance = length - fabs(length - fmod(distance, 2 * length));
    const Footprint *to = &prints[footprint_at(prints, distance)], *from = to - 1;
    double share = to->distance > from->distance ? (distance - from->distance) / (to->distance - from->distance) : 0;
    return vec3_add(from->at, vec3_scale(vec3_sub(to->at, from->at), share));
}

// The head sweeps from side to side and nods, with periods that share no short multiple.
static Quat gaze(double heading, double time) {
    double yaw = 0.6 * exact_sin(2 * PI * time / 9) + 0.2 * exact_sin(2 * PI * time / 3.7);
    double pitch = -0.08 + 0.12 * exact_sin(2 * PI * time / 13);
    return rotation_multiply(rotation_about(1, heading + yaw), rotation_about(0, pitch));
}

static void add_poses(CameraPath *path, const Footprint *prints, double seconds) {
    size_t count = (size_t)ceil(MIN(seconds / POSE_INTERVAL, MAX_FRAME_GAP));
    double heading = 0, interval = seconds / (double)count;
    for (size_t i = 0; i <= count; i++) {
        double time = interval * (double)i;
        Vec3 at = point_at(prints, SPEED * time), ahead = vec3_sub(point_at(prints, SPEED * time + LOOK_AHEAD), at);
        double turn = remainder(exact_atan2(-ahead.x, -ahead.z) - heading, 2 * PI);
        heading += i == 0 ? turn : CLAMP(turn / 4, -TURN_RATE * interval, TURN_RATE * interval);
        arrput(path->poses, ((CameraPose){time, at, .rotation = gaze(heading, time)}));
    }
}

// Rounding the corners shortens a route, so it is measured afterwards. Sets `seconds` to how long the walk lasts.
static Footprint *plan_route(const Floor *floor, Tour *tour, double *seconds, double most_seconds) {
    Footprint *prints = NULL;
    double planned = 0;
    while (planned < most_seconds && arrlenu(tour->cells) < MAX_PLANNED_STEPS && tour_extend(tour, floor)) {
        arrfree(prints);
        prints = lay_route(floor, tour);
        planned = arrlast(prints).distance / SPEED;
    }
    *seconds = CLAMP(planned, *seconds, most_seconds);
    return prints;
}

bool walk_make(CameraPath *path, const Survey *survey, double seconds, double most_seconds) {
    Floor floor = {0};
    bool has_floor = floor_find(&floor, survey);
    if (has_floor) {
        Tour tour = tour_begin(&floor, survey);
        Footprint *prints = plan_route(&floor, &tour, &seconds, MAX(seconds, most_seconds));
        add_poses(path, prints, seconds);
        double coverage = tour_coverage(&tour, &floor, footprint_at(prints, SPEED * seconds) + 1);
        path->description = format_text(
            "a walk of %.0f m in %.0f s, which comes within %g m of %.0f%% of the %s square metres that it can reach%s",
            SPEED * seconds, seconds, TOUR_REACH, 100 * coverage,
            number_text_grouped(round(floor.count * floor.cell_width * floor.cell_width)).text,
            floor.is_cropped ? " in the level's middle" : "");
        arrfree(prints);
        tour_free(&tour);
    }
    floor_free(&floor);
    return has_floor;
}
