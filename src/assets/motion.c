#include "assets/motion.h"

#include "base/memory.h"

// A place on a track: `fraction` of the way from `key` to the next one, which lies `span` seconds on.
typedef struct {
    uint32_t key;
    double fraction, span;
} Cursor;

// The control points of a cubic Bezier curve, whose convex hull holds it.
typedef struct {
    double at[4];
} Hull;

Motion *motion_create(void) {
    return motion_retain(NEW(Motion));
}

Motion *motion_retain(Motion *motion) {
    motion->references++;
    return motion;
}

void motion_release(Motion *motion) {
    if (!motion || --motion->references > 0)
        return;
    for (size_t i = 0; i < arrlenu(motion->nodes); i++)
        arrfree(motion->nodes[i].tracks);
    for (size_t i = 0; i < arrlenu(motion->keys); i++)
        free(motion->keys[i]);
    arrfree(motion->nodes);
    arrfree(motion->durations);
    arrfree(motion->keys);
    free(motion);
}

double motion_looped_time(const Motion *motion, uint32_t animation, double seconds) {
    double duration = animation == NONE ? 0 : motion->durations[animation];
    if (duration <= 0)
        return 0;
    double time = fmod(seconds, duration);
    return time < 0 ? time + duration : time;
}

const Track *motion_track(const MotionNode *node, uint32_t animation, TrackKind kind) {
    size_t count = arrlenu(node->tracks);
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (node->tracks[middle].animation < animation)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < count && node->tracks[low].animation == animation; low++)
        if (node->tracks[low].kind == kind)
            return &node->tracks[low];
    return NULL;
}

bool motion_moves_node(const MotionNode *node, uint32_t animation) {
    return motion_track(node, animation, TRACK_TRANSLATION) || motion_track(node, animation, TRACK_ROTATION) ||
           motion_track(node, animation, TRACK_SCALE);
}

static Cursor cursor_after_key(const Track *track, uint32_t key, double time) {
    double span = key + 1 < track->key_count ? (double)track->times[key + 1] - track->times[key] : 0;
    if (span <= 0 || track->interpolation == INTERPOLATION_STEP)
        return (Cursor){key, 0, 0};
    return (Cursor){key, fmin(fmax((time - track->times[key]) / span, 0), 1), span};
}

static Cursor cursor_at(const Track *track, double time) {
    uint32_t low = 0;
    for (uint32_t high = track->key_count; high - low > 1;) {
        uint32_t middle = (low + high) / 2;
        if (track->times[middle] <= time)
            low = middle;
        else
            high = middle;
    }
    return cursor_after_key(track, low, time);
}

static double key_number(const Track *track, uint32_t key, uint32_t component) {
    size_t value = track->interpolation == INTERPOLATION_CUBIC ? (size_t)3 * key + 1 : key;
    return track->values[value * track->width + component];
}

static double mix(double a, double b, double fraction) {
    return a + (b - a) * fraction;
}

// The blossom of a cubic segment: its value when all three fractions agree, and a control point of a part otherwise.
static double blossom(const Track *track, Cursor cursor, uint32_t component, double f, double g, double h) {
    const float *value = &track->values[((size_t)3 * cursor.key + 1) * track->width + component];
    size_t width = track->width;
    double p0 = value[0];
    double p1 = p0 + value[width] * cursor.span / 3;
    double p3 = value[3 * width];
    double p2 = p3 - value[2 * width] * cursor.span / 3;
    double middle = mix(p1, p2, f);
    return mix(mix(mix(p0, p1, f), middle, g), mix(middle, mix(p2, p3, f), g), h);
}

static double number_at(const Track *track, Cursor cursor, uint32_t component) {
    if (cursor.span == 0)
        return key_number(track, cursor.key, component);
    if (track->interpolation == INTERPOLATION_CUBIC)
        return blossom(track, cursor, component, cursor.fraction, cursor.fraction, cursor.fraction);
    return mix(key_number(track, cursor.key, component), key_number(track, cursor.key + 1, component), cursor.fraction);
}

double track_number(const Track *track, uint32_t component, double time) {
    return number_at(track, cursor_at(track, time), component);
}

static Quat numbers_as_rotation(const Track *track, Cursor cursor) {
    return quat_normalize((Quat){number_at(track, cursor, 0), number_at(track, cursor, 1), number_at(track, cursor, 2),
                                 number_at(track, cursor, 3)});
}

static Quat rotation_at(const Track *track, Cursor cursor) {
    if (cursor.span == 0 || track->interpolation == INTERPOLATION_CUBIC)
        return numbers_as_rotation(track, cursor);
    Quat a = numbers_as_rotation(track, (Cursor){.key = cursor.key});
    Quat b = numbers_as_rotation(track, (Cursor){.key = cursor.key + 1});
    return quat_slerp(a, b, cursor.fraction);
}

static Vec3 vector_or(const Track *track, double time, Vec3 rest) {
    if (!track)
        return rest;
    Cursor cursor = cursor_at(track, time);
    return (Vec3){number_at(track, cursor, 0), number_at(track, cursor, 1), number_at(track, cursor, 2)};
}

NodePose motion_node_pose(const MotionNode *node, uint32_t animation, double time) {
    const Track *rotation = motion_track(node, animation, TRACK_ROTATION);
    return (NodePose){
        vector_or(motion_track(node, animation, TRACK_TRANSLATION), time, node->rest.translation),
        rotation ? rotation_at(rotation, cursor_at(rotation, time)) : node->rest.rotation,
        vector_or(motion_track(node, animation, TRACK_SCALE), time, node->rest.scale),
    };
}

Affine motion_local(const MotionNode *node, uint32_t animation, double time) {
    if (!motion_moves_node(node, animation))
        return node->local;
    NodePose pose = motion_node_pose(node, animation, time);
    return affine_from_parts(pose.translation, pose.rotation, pose.scale);
}

// Of the part of one segment that lies between two cursors on it.
static Hull hull_between(const Track *track, Cursor from, Cursor to, uint32_t component) {
    double first = number_at(track, from, component);
    double last = number_at(track, to, component);
    if (from.span == 0 || track->interpolation != INTERPOLATION_CUBIC)
        return (Hull){{first, first, last, last}};
    return (Hull){{first, blossom(track, from, component, from.fraction, from.fraction, to.fraction),
                   blossom(track, from, component, from.fraction, to.fraction, to.fraction), last}};
}

Range track_range(const Track *track, uint32_t component, double start, double end) {
    Range range = {INFINITY, -INFINITY};
    uint32_t last = cursor_at(track, end).key;
    for (uint32_t key = cursor_at(track, start).key; key <= last; key++) {
        Hull hull =
            hull_between(track, cursor_after_key(track, key, start), cursor_after_key(track, key, end), component);
        for (int i = 0; i < 4; i++)
            range = (Range){MIN(range.min, hull.at[i]), MAX(range.max, hull.at[i])};
    }
    return range;
}

// The least cosine between `reference` and the quaternions that span a part of one segment.
static double least_cosine(const Track *track, Cursor from, Cursor to, Quat reference) {
    if (track->interpolation != INTERPOLATION_CUBIC)
        return fmin(fabs(quat_dot(reference, rotation_at(track, from))),
                    fabs(quat_dot(reference, rotation_at(track, to))));
    Hull hulls[4];
    for (uint32_t component = 0; component < 4; component++)
        hulls[component] = hull_between(track, from, to, component);
    double least = 1;
    for (int i = 0; i < 4; i++) {
        Quat control = {hulls[0].at[i], hulls[1].at[i], hulls[2].at[i], hulls[3].at[i]};
        least = fmin(least, quat_dot(reference, quat_normalize(control)));
    }
    return least;
}

double track_swing(const Track *track, Quat reference, double start, double end) {
    double cosine = 1;
    uint32_t last = cursor_at(track, end).key;
    for (uint32_t key = cursor_at(track, start).key; key <= last; key++)
        cosine = fmin(cosine, least_cosine(track, cursor_after_key(track, key, start),
                                           cursor_after_key(track, key, end), reference));
    // Past a quarter turn, the short way between two rotations may lead further out than either.
    return cosine < 0.71 ? 2 : 2 * sqrt(1 - cosine * cosine);
}
