#include "support/patrol.h"

#include "support/light_space.h"

enum { POSTS = 5, FRAMES_AT_POST = 3, BOXES = 40, BOX_TRIANGLES = 12, GROUND_TRIANGLES = 2 };

static Vec3 scattered(uint64_t seed, double reach, double height) {
    seed *= 0x9e3779b97f4a7c15;
    double x = round(random_between(&seed, -reach, reach) * 100) / 100;
    return (Vec3){x, height, round(random_between(&seed, -reach, reach) * 100) / 100};
}

// Earlier posts are visited more often.
static int post_at(int64_t frame) {
    uint64_t seed = (uint64_t)(frame / FRAMES_AT_POST + 1) * 0x9e3779b97f4a7c15;
    int first = random_below(&seed, POSTS + 1), second = random_below(&seed, POSTS);
    return MIN(first, second);
}

Vec3 patrol_camera(int64_t frame) {
    return scattered((uint64_t)post_at(frame) + 1, 9, 2);
}

// Unit cubes, whose sides stay at least a texel clear of the pages' edges: those are multiples of 32 cm.
static Vec3 box_position(int index) {
    Vec3 near = scattered((uint64_t)index + 100, 20, 0.5);
    return (Vec3){(round(near.x / 2.56) + 0.1) * 2.56, near.y, (round(near.z / 2.56) + 0.1) * 2.56};
}

const char *patrol_trace(const char *events) {
    trace_begin(320, 180);
    trace_add(0,
              ADD("ground", "plane", "'scale':4000,'nanite':false")
                  LIGHT("sun", "directional", "'direction':[0,-1,0]") "%s",
              events);
    for (int i = 0; i < BOXES; i++)
        trace_add(0, ADD("box%d", "box", "'position':[%.4f,0.5,%.4f],'nanite':%s"), i, box_position(i).x,
                  box_position(i).z, i % 2 ? "true" : "false");
    for (int frame = 0; frame < PATROL_FRAMES; frame++) {
        Vec3 eye = patrol_camera(frame);
        double heading = 1.3 * post_at(frame) + 0.25 * (frame % FRAMES_AT_POST);
        trace_add(frame, CAMERA("'position':[%.2f,2,%.2f],'look_at':[%.3f,0,%.3f]"), eye.x, eye.z,
                  eye.x + 2.5 * sin(heading), eye.z + 2.5 * cos(heading));
    }
    return trace_end(PATROL_FRAMES - 1);
}

// The grid's axes are -x and -z.
static Vec3 offset_from_page(Vec3 point, const PageRecord *page) {
    double size = sun_page_metres(page->level);
    return (Vec3){point.x + (page->x + 0.5) * size, 0, point.z + (page->y + 0.5) * size};
}

uint32_t patrol_triangles(const PageRecord *page) {
    uint32_t triangles = GROUND_TRIANGLES;
    for (int i = 0; i < BOXES; i++) {
        Vec3 away = offset_from_page(box_position(i), page);
        triangles += MAX(fabs(away.x), fabs(away.z)) < (sun_page_metres(page->level) + 1) / 2 ? BOX_TRIANGLES : 0;
    }
    return triangles;
}

double distance_to_page(Vec3 camera, const PageRecord *page) {
    return vec3_length(offset_from_page(camera, page));
}
