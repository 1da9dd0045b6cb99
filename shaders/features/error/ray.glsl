// Traces a ray through the full-detail scene. As in the rasterizer, a one-sided triangle is seen from the front only,
// and a masked one has holes. The includer defines SHADOW_RAY: such a ray runs towards a light and ends at any caster,
// while a camera's ray finds the nearest surface that is not translucent.

#include "common/bounds.glsl"
#include "common/caster.glsl"
#include "raster/alpha.glsl"

// The whole trace is one loop, so that a ray may take this many steps on every driver (docs/drivers.md).
#define MAX_RAY_STEPS 60000u
// Each node leaves its other children behind.
#define STACK_SIZE (2u * MAX_BVH_DEPTH * (BVH_WIDTH - 1u) + 4u)
// Keeps rounding from losing a ray at the edge of a box.
#define BOX_SLACK (1.0 + 1.0 / 262144.0)

// Its points are origin + t * direction, relative to the eye, for t from 0 to `end`.
struct Ray {
    Eye eye;
    vec3 origin;
    vec3 direction;
    float end;
};

struct Hit {
    bool found;
    bool finished; // false if the steps ran out
    float t;
    uint handle;
    uint surface;
    vec3 normal; // this and the next are in the mesh's space
    vec3 reach;  // the largest coordinates that the test worked with
};

// The ray in one instance's mesh space, where t is the same.
struct MeshRay {
    MeshTree tree;
    uint handle;
    uint flags;
    vec3 origin;
    vec3 inverse_direction;
    uint axis;  // along which it runs fastest
    vec3 shear; // takes it to that axis
    vec3 sway;
    vec2 bend;
};

const bool MASKS = (VARIANT & VARIANT_MASKS) != 0u;

uvec2 trees_address = uvec2(OWN.world.trees);

// No component is 0, so that the box test never meets 0 times infinity.
vec3 inverse_of(vec3 direction) {
    vec3 size = max(abs(direction), max(max3(abs(direction)) * 1e-12, 1e-25));
    return reciprocal(vec4(mix(size, -size, lessThan(direction, vec3(0.0))), 1.0)).xyz;
}

vec3 axis_last(vec3 v, uint axis) {
    return axis == 0u ? v.yzx : axis == 1u ? v.zxy : v;
}

vec3 cofactor(vec3 axes[3], const int i) {
    return cross3(axes[(i + 1) % 3], axes[(i + 2) % 3]);
}

// The rows of the inverse of an instance's axes. One that is scaled flat gets a little thickness.
void invert(GpuInstance instance, out vec3 rows[3]) {
    float shrink = power_of_two(-max(exponent_of(instance.scale), -40));
    vec3 axes[3] = vec3[](instance.axis[0] * shrink, instance.axis[1] * shrink, instance.axis[2] * shrink);
    rows = vec3[](cofactor(axes, 0), cofactor(axes, 1), cofactor(axes, 2));
    float area = max(max3(max(abs(rows[0]), max(abs(rows[1]), abs(rows[2])))), 1e-12);
    const float THINNEST = 1.0 / 2097152.0;
    if (abs(dot3(axes[0], rows[0])) < area * THINNEST) {
        float thickness = reciprocal(area) * (has(instance.flags, INSTANCE_MIRRORED) ? -4.0 : 4.0) * THINNEST;
        axes = vec3[](axes[0] + rows[0] * thickness, axes[1] + rows[1] * thickness, axes[2] + rows[2] * thickness);
        rows = vec3[](cofactor(axes, 0), cofactor(axes, 1), cofactor(axes, 2));
    }
    float volume = dot3(axes[0], rows[0]);
    float scale = abs(volume) < 1e-18 ? 0.0 : shrink * reciprocal(volume);
    rows = vec3[](rows[0] * scale, rows[1] * scale, rows[2] * scale);
}

vec3 times(vec3 rows[3], vec3 v) {
    return vec3(dot3(rows[0], v), dot3(rows[1], v), dot3(rows[2], v));
}

// Returns whether the ray can meet the instance at all.
bool enter_instance(Ray ray, uint handle, inout MeshRay inner) {
    GpuInstance instance = frame.world.instances.at[handle];
    vec3 rows[3];
    invert(instance, rows);
    vec3 direction = times(rows, ray.direction);
    vec3 size = abs(direction);
    inner.tree = OWN.world.mesh_trees.at[handle];
    inner.handle = handle;
    inner.flags = instance.flags;
    inner.origin = times(rows, vec3(ray.eye.cell - instance.cell) + (ray.eye.offset - instance.offset + ray.origin));
    inner.inverse_direction = inverse_of(direction);
    inner.axis = size.x >= size.y && size.x >= size.z ? 0u : size.y >= size.z ? 1u : 2u;
    inner.shear = vec3(axis_last(direction, inner.axis).xy, 1.0) * axis_last(inner.inverse_direction, inner.axis).z;
    inner.sway = vec3(0.0);
    if (instance.wind_amplitude > 0.0 && wind_blows(instance)) {
        inner.sway = times(rows, wind_offset(instance));
        inner.bend =
            vec2(GEOMETRY(MeshArray)[instance.mesh].bend_scale, GEOMETRY(MeshArray)[instance.mesh].bend_offset);
    }
    // Whatever its draw distance and its LODs say.
    return has(instance.flags >> INSTANCE_IN_RANGE_SHIFT, SHADOW_RAY ? INSTANCE_CASTS : INSTANCE_VISIBLE) &&
           max3(size) > 0.0;
}

// The share of the sway that four heights in the mesh take.
vec4 bent(MeshRay inner, vec4 y) {
    vec4 height = clamp(y * inner.bend.x + inner.bend.y, 0.0, 1.0);
    return height * height;
}

// The bits of the t at which the ray enters each child's box, or NONE where it misses.
uvec4 enter_boxes(BvhNode node, vec3 origin, vec3 inverse_direction, MeshRay inner, vec3 sway, float end) {
    vec4 least = bent(inner, node.low[1]);
    vec4 most = bent(inner, node.high[1]);
    vec4 first = vec4(0.0);
    vec4 last = vec4(end);
    [[unroll]] for (int i = 0; i < 3; i++) {
        vec4 low = (node.low[i] + min(least * sway[i], most * sway[i]) - origin[i]) * inverse_direction[i];
        vec4 high = (node.high[i] + max(least * sway[i], most * sway[i]) - origin[i]) * inverse_direction[i];
        first = max(first, min(low, high));
        last = min(last, max(low, high));
    }
    // The sign of a zero from max() is the driver's choice.
    return mix(uvec4(NONE), floatBitsToUint(first) & 0x7fffffffu, lessThanEqual(first, last * BOX_SLACK));
}

uvec4 sorted(uvec4 keys) {
    keys = uvec4(min(keys.xy, keys.zw), max(keys.xy, keys.zw));
    keys = uvec4(min(keys.xz, keys.yw), max(keys.xz, keys.yw));
    return uvec4(keys.x, min(keys.y, keys.z), max(keys.y, keys.z), keys.w);
}

bool is_hole(BvhTriangle triangle, uint material, vec3 weights) {
    uint to_uv =
        GEOMETRY(ClusterArray)[triangle.cluster].first_uv - GEOMETRY(ClusterArray)[triangle.cluster].first_vertex;
    vec3 first = vertex_value(triangle.vertices[0] + to_uv);
    vec3 uv = first + (vertex_value(triangle.vertices[1] + to_uv) - first) * weights.y +
              (vertex_value(triangle.vertices[2] + to_uv) - first) * weights.z;
    return passes_alpha(GEOMETRY(AlphaMaskArray)[material >> MATERIAL_MASK_SHIFT], uv.xxxx, uv.yyyy, uv.zzzz).x == 0u;
}

// Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013: no ray slips between two neighbours.
void meet_triangle(MeshRay inner, uint index, inout Hit hit) {
    BvhTriangle triangle = BvhTriangleArray(trees_address).at[inner.tree.first_triangle + index];
    vec3 corners[3];
    vec3 x, y, t;
    [[unroll]] for (int i = 0; i < 3; i++) {
        corners[i] = vertex_value(triangle.vertices[i] + inner.tree.vertex_shift);
        corners[i] += inner.sway * bent(inner, corners[i].yyyy).x;
        vec3 from_origin = axis_last(corners[i] - inner.origin, inner.axis);
        x[i] = from_origin.x - inner.shear.x * from_origin.z;
        y[i] = from_origin.y - inner.shear.y * from_origin.z;
        t[i] = inner.shear.z * from_origin.z;
    }
    vec3 weights = cross3(x, y);
    float area = weights.x + weights.y + weights.z;
    bool covers = (min3(weights) >= 0.0 || max3(weights) <= 0.0) && abs(area) > 1e-30;
    weights *= reciprocal(covers ? area : 1.0);
    float at = dot3(weights, t);
    if (!covers || at < 0.0 || at >= hit.t)
        return;

    uint material = GEOMETRY(ClusterArray)[triangle.cluster].material;
    uint surface = surface_of(inner.flags, material);
    bool leaves_by_front = (area > 0.0) == (inner.shear.z > 0.0);
    if ((leaves_by_front != SHADOW_RAY && !has(material, MATERIAL_TWO_SIDED)) ||
        (SHADOW_RAY ? has(material, MATERIAL_GLASS) : surface == SURFACE_TRANSLUCENT) ||
        (MASKS && has(material, MATERIAL_MASKED) && is_hole(triangle, material, weights)))
        return;
    hit.found = true;
    if (!SHADOW_RAY)
        hit = Hit(true, false, at, inner.handle, surface, cross3(corners[1] - corners[0], corners[2] - corners[0]),
                  max(max(abs(corners[0]), abs(corners[1])), max(abs(corners[2]), abs(inner.origin))));
}

uint stack[STACK_SIZE];
uint stack_top;
uint mesh_floor; // the stack's height below the current mesh's entries, or NONE between meshes

uint pop() {
    stack_top--;
    mesh_floor = stack_top < mesh_floor ? NONE : mesh_floor;
    return stack[stack_top];
}

void push(uint child, bool wanted) {
    stack[stack_top] = child;
    stack_top += uint(wanted);
}

// A camera's ray takes the nearest first.
void push_children(BvhNode node, uint moving, uvec4 entries) {
    uvec4 children = uvec4(node.children[0], node.children[1], node.children[2], node.children[3]) | moving;
    uvec4 keys = mix((entries & ~3u) | uvec4(0u, 1u, 2u, 3u), uvec4(NONE), equal(children, uvec4(NONE)));
    keys = SHADOW_RAY ? keys : sorted(keys);
    [[unroll]] for (int i = 3; i >= 0; i--) {
        uvec2 half_of = has(keys[i], 2u) ? children.zw : children.xy;
        push(SHADOW_RAY ? children[i] : has(keys[i], 1u) ? half_of.y : half_of.x, keys[i] < 0x80000000u);
    }
}

// A step does each kind of work that is due, so that threads which differ in it do not wait for each other's loops.
Hit trace(Ray ray) {
    vec3 world_origin = vec3(ray.eye.cell) + (ray.eye.offset + ray.origin);
    vec3 world_inverse = inverse_of(ray.direction);
    uvec2 still = uvec2(OWN.world.still_instances), moving = uvec2(OWN.world.moving_instances);
    Hit hit = Hit(false, false, ray.end, 0u, 0u, vec3(0.0), vec3(0.0));
    MeshRay inner =
        MeshRay(MeshTree(0u, 0u, 0u, 0u), 0u, 0u, vec3(0.0), vec3(0.0), 0u, vec3(0.0), vec3(0.0), vec2(0.0));
    stack_top = 0u;
    mesh_floor = NONE;
    push(NONE, true);
    push(CHILD_MOVING, true);
    uint next = 0u;
    for (uint step = 0u; next != NONE && step < MAX_RAY_STEPS; step++) {
        if (has(next, CHILD_LEAF) && mesh_floor == NONE) {
            mesh_floor = stack_top;
            push(0u, enter_instance(ray, next & CHILD_INDEX, inner));
            next = pop();
        }
        if (!has(next, CHILD_LEAF)) {
            bool in_mesh = mesh_floor != NONE;
            uvec2 nodes = in_mesh ? trees_address : has(next, CHILD_MOVING) ? moving : still;
            BvhNode node = BvhNodeArray(nodes).at[(in_mesh ? inner.tree.first_node : 0u) + (next & CHILD_INDEX)];
            push_children(node, next & CHILD_MOVING,
                          enter_boxes(node, in_mesh ? inner.origin : world_origin,
                                      in_mesh ? inner.inverse_direction : world_inverse, inner,
                                      in_mesh ? inner.sway : vec3(0.0), hit.t));
            next = pop();
        }
        if (has(next, CHILD_LEAF) && mesh_floor != NONE) {
            meet_triangle(inner, next & CHILD_INDEX, hit);
            if (SHADOW_RAY && hit.found)
                next = NONE;
            else if (has(next, 3u << CHILD_MORE_SHIFT))
                next += 1u - (1u << CHILD_MORE_SHIFT);
            else
                next = pop();
        }
    }
    hit.finished = next == NONE;
    return hit;
}
