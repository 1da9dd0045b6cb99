// Bounds for a clip. A skinned vertex is a convex mix of where its joints take it, so it is enough to follow one box
// for each joint. The clip is cut into slices; in each, a bone has a middle pose and a bound on how far it strays.
#include "assets/floats.h"
#include "assets/rig.h"
#include "base/memory.h"

enum { MIN_SLICES = 8, MAX_SLICES = 512, BONE_SLICES_PER_RIG = 1 << 17 };

// During a slice a bone takes point p to within slack + swing * |p| of pose * p, on each axis.
typedef struct {
    Affine pose;
    Vec3 slack;
    double swing;
    double stretch; // the most that it lengthens a vector
} Sweep;

static Box box_grown(Box box, Vec3 margin) {
    return (Box){vec3_sub(box.min, margin), vec3_add(box.max, margin)};
}

static Vec3 plus(Vec3 v, double amount) {
    return vec3_add(v, (Vec3){amount, amount, amount});
}

static double largest(Vec3 v) {
    return fmax(fabs(v.x), fmax(fabs(v.y), fabs(v.z)));
}

// At least the most that `m` lengthens a vector, and exactly that without shear.
static double stretch(const Affine *m) {
    double most = 0;
    for (int i = 0; i < 3; i++) {
        double sum = 0;
        for (int j = 0; j < 3; j++)
            sum += fabs(vec3_dot(m->axis[i], m->axis[j]));
        most = fmax(most, sum);
    }
    return sqrt(most);
}

static Box vector_range(const Track *track, double start, double end, Vec3 rest) {
    if (!track)
        return (Box){rest, rest};
    Range x = track_range(track, 0, start, end);
    Range y = track_range(track, 1, start, end);
    Range z = track_range(track, 2, start, end);
    return (Box){{x.min, y.min, z.min}, {x.max, y.max, z.max}};
}

static Sweep local_sweep(const MotionNode *node, uint32_t clip, double start, double end) {
    if (!motion_moves_node(node, clip))
        return (Sweep){.pose = node->local, .stretch = stretch(&node->local)};
    Box translation = vector_range(motion_track(node, clip, TRACK_TRANSLATION), start, end, node->rest.translation);
    Box scale = vector_range(motion_track(node, clip, TRACK_SCALE), start, end, node->rest.scale);
    Quat rotation = motion_node_pose(node, clip, (start + end) / 2).rotation;
    const Track *turns = motion_track(node, clip, TRACK_ROTATION);
    double swing = turns ? track_swing(turns, rotation, start, end) : 0;
    return (Sweep){affine_from_parts(box_center(translation), rotation, box_center(scale)), box_extent(translation),
                   swing * largest(box_center(scale)) + largest(box_extent(scale)),
                   fmax(largest(scale.min), largest(scale.max))};
}

// Where a slice holds a jump, the ball that the box turns in is the closer bound.
static Box swept_box(const Sweep *sweep, Box box) {
    double reach = vec3_length(vec3_add(vec3_abs(box_center(box)), box_extent(box)));
    Box near = box_grown(box_transformed(box, &sweep->pose), plus(sweep->slack, sweep->swing * reach));
    Box ball = box_grown((Box){sweep->pose.origin, sweep->pose.origin},
                         plus(sweep->slack, sweep->stretch * reach * (1 + 1e-9)));
    return (Box){{MAX(near.min.x, ball.min.x), MAX(near.min.y, ball.min.y), MAX(near.min.z, ball.min.z)},
                 {MIN(near.max.x, ball.max.x), MIN(near.max.y, ball.max.y), MIN(near.max.z, ball.max.z)}};
}

static Sweep chain(const Sweep *parent, const Sweep *local) {
    Box origin = swept_box(parent, box_grown((Box){local->pose.origin, local->pose.origin}, local->slack));
    Sweep sweep = {affine_multiply(&parent->pose, &local->pose), vec3_abs(box_extent(origin)),
                   parent->swing * local->stretch + stretch(&parent->pose) * local->swing,
                   parent->stretch * local->stretch};
    sweep.pose.origin = box_center(origin);
    return sweep;
}

static Range *morph_ranges(const RigMotion *motion, uint32_t clip) {
    Range *ranges = NEW_ARRAY(Range, arrlenu(motion->targets));
    for (size_t i = 0; i < arrlenu(motion->targets); i++) {
        MorphTarget target = motion->targets[i];
        const Track *track = motion_track(&motion->shared->nodes[target.node], clip, TRACK_WEIGHTS);
        ranges[i] = track ? track_range(track, target.component, 0, motion->shared->durations[clip])
                          : (Range){target.rest_weight, target.rest_weight};
    }
    return ranges;
}

static Box morphed_box(const Rig *rig, const RigVertex *vertex, const Range *ranges) {
    Vec3 center = widen3(vertex->bind_position);
    Vec3 extent = {0};
    for (uint32_t i = 0; i < vertex->morph_delta_count; i++) {
        MorphDelta morph = rig->morph_deltas[vertex->first_morph_delta + i];
        Range range = ranges[morph.target];
        center = vec3_add(center, vec3_scale(widen3(morph.delta), (range.min + range.max) / 2));
        extent = vec3_add(extent, vec3_scale(vec3_abs(widen3(morph.delta)), (range.max - range.min) / 2));
    }
    return box_grown((Box){center, center}, extent);
}

// Around the vertices that each joint bears on, in its bone's space.
static Box *joint_boxes(const Rig *rig, uint32_t vertex_count, uint32_t clip) {
    Range *ranges = morph_ranges(rig->motion, clip);
    Box *boxes = NEW_ARRAY(Box, rig->joint_count);
    for (uint32_t i = 0; i < rig->joint_count; i++)
        boxes[i] = BOX_EMPTY;
    for (uint32_t v = 0; v < vertex_count; v++) {
        const RigVertex *vertex = &rig->vertices[v];
        Box morphed = morphed_box(rig, vertex, ranges);
        for (uint32_t i = 0; i < vertex->joint_weight_count; i++) {
            uint32_t joint = rig->joint_weights[vertex->first_joint_weight + i].joint;
            boxes[joint] = box_union(boxes[joint], box_transformed(morphed, &rig->motion->joints[joint].inverse_bind));
        }
    }
    free(ranges);
    return boxes;
}

static Box slice_bounds(const RigMotion *motion, const Box *boxes, Sweep *sweeps, uint32_t clip, Range slice) {
    for (size_t i = 0; i < arrlenu(motion->bones); i++) {
        Bone bone = motion->bones[i];
        Sweep local = local_sweep(&motion->shared->nodes[bone.node], clip, slice.min, slice.max);
        sweeps[i] = bone.parent == NONE ? local : chain(&sweeps[bone.parent], &local);
    }
    Box bounds = BOX_EMPTY;
    for (size_t i = 0; i < arrlenu(motion->joints); i++) {
        if (box_is_empty(boxes[i]))
            continue;
        uint32_t bone = motion->joints[i].bone;
        Box box = bone == NONE ? boxes[i] : swept_box(&sweeps[bone], boxes[i]);
        // An overflow must not be lost as a NaN.
        if (!isfinite(vec3_length(box_extent(box))))
            return box_grown((Box){0}, plus((Vec3){0}, INFINITY));
        bounds = box_union(bounds, box);
    }
    return bounds;
}

static Box clip_bounds(const RigMotion *motion, const Box *boxes, uint32_t clip, size_t slices) {
    double duration = motion->shared->durations[clip];
    Sweep *sweeps = NEW_ARRAY(Sweep, arrlenu(motion->bones));
    Box bounds = BOX_EMPTY;
    for (size_t i = 0; i < slices; i++) {
        Range slice = {duration * ((double)i / slices), duration * ((double)(i + 1) / slices)};
        bounds = box_union(bounds, slice_bounds(motion, boxes, sweeps, clip, slice));
    }
    free(sweeps);
    // Shaders pose in floats.
    return box_grown(bounds, plus((Vec3){0}, 1e-5 * fmax(largest(bounds.min), largest(bounds.max))));
}

static double key_count(const RigMotion *motion, uint32_t node, uint32_t clip, TrackKind kind) {
    const Track *track = motion_track(&motion->shared->nodes[node], clip, kind);
    return track ? track->key_count : 0;
}

static double weight_key_count(const RigMotion *motion, uint32_t clip) {
    double count = 0;
    for (size_t i = 0; i < arrlenu(motion->targets); i++)
        count += key_count(motion, motion->targets[i].node, clip, TRACK_WEIGHTS);
    return count;
}

double rig_clip_work(const Rig *rig, uint32_t clip) {
    const RigMotion *motion = rig->motion;
    double keys = weight_key_count(motion, clip);
    double entries = keys > 0 ? (double)rig->joint_weight_count + rig->morph_delta_count : 0;
    for (size_t i = 0; i < arrlenu(motion->bones); i++)
        for (TrackKind kind = TRACK_TRANSLATION; kind <= TRACK_SCALE; kind++)
            keys += key_count(motion, motion->bones[i].node, clip, kind);
    return keys > 0 ? 4 * keys + entries + 4.0 * MIN_SLICES * (arrlenu(motion->bones) + rig->joint_count) : 0;
}

void rig_bound_clips(Rig *rig, uint32_t vertex_count) {
    const RigMotion *motion = rig->motion;
    size_t slices = BONE_SLICES_PER_RIG / (MAX(arrlenu(motion->bones), rig->joint_count) * rig->clip_count);
    slices = MIN(MAX(slices, MIN_SLICES), MAX_SLICES);
    Box *at_rest = joint_boxes(rig, vertex_count, NONE);
    for (uint32_t clip = 0; clip < rig->clip_count; clip++) {
        if (rig_clip_work(rig, clip) == 0)
            continue;
        Box *morphed = weight_key_count(motion, clip) > 0 ? joint_boxes(rig, vertex_count, clip) : NULL;
        Box bounds = clip_bounds(motion, morphed ? morphed : at_rest, clip, slices);
        rig->clips[clip].bounds = box_union(rig->clips[clip].bounds, bounds);
        free(morphed);
    }
    free(at_rest);
}
