#version 460
// Traces one pixel of each square of a view to the surface that it sees.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/error/truth.h"

OWN_UNIFORMS(Truth);

#define SHADOW_RAY false
#include "features/error/ray.glsl"
#include "mark/receiver.glsl"

// A shadow ray starts this many centimetres above its surface, plus this share of the lengths that led to the point.
#define LEAST_LIFT 0.1
#define LIFT_SHARE (1.0 / 1048576.0)

vec3 lift_of(Ray ray, Hit hit, GpuInstance instance) {
    vec3 rows[3];
    invert(instance, rows);
    vec3 in_mesh = hit.normal * power_of_two(-clamp(exponent_of(max3(abs(hit.normal))), -100, 100));
    vec3 normal = rows[0] * in_mesh.x + rows[1] * in_mesh.y + rows[2] * in_mesh.z;
    float per_length = inverse_root(max(dot3(normal, normal), 1e-36));
    vec3 reach = abs(instance.axis[0]) * hit.reach.x + abs(instance.axis[1]) * hit.reach.y +
                 abs(instance.axis[2]) * hit.reach.z + abs(ray.direction) * hit.t;
    float height = LEAST_LIFT + LIFT_SHARE * max3(reach);
    return normal * (per_length * (dot3(normal, ray.direction) > 0.0 ? -height : height));
}

void main() {
    SampleGrid squares = OWN.grid;
    uvec2 square = gl_WorkGroupID.xy * uvec2(RAY_TILE_WIDTH, RAY_THREADS / RAY_TILE_WIDTH) +
                   uvec2(LANE % RAY_TILE_WIDTH, LANE / RAY_TILE_WIDTH);
    if (halted() || any(greaterThanEqual(square, squares.size)))
        return;
    // The pixel is at a place of its own in each square, so that it lines up with no edge and no marking stride.
    uint index = square.y * squares.size.x + square.x;
    uvec2 size = min(grid.size - square * squares.stride, squares.stride);
    uint random = scramble(index + 1u);
    vec2 pixel = vec2(square * squares.stride + (uvec2(random & 0xffffu, random >> 16) * size >> 16));

    bool perspective = grid.perspective != 0u;
    vec3 start = grid.corner + grid.across * pixel.x + grid.down * pixel.y;
    Ray ray = Ray(OWN.eyes[OWN.view], start, perspective ? start : grid.ahead, perspective ? 1e20 : 1.0);
    Hit hit = trace(ray);

    TruePoint point = TruePoint(vec3(0.0), 0.0, vec3(0.0), 0u);
    if (hit.found && hit.finished && hit.surface != SURFACE_UNLIT) {
        GpuInstance instance = frame.world.instances.at[hit.handle];
        point.position = start + ray.direction * hit.t;
        point.depth = perspective ? reciprocal(1.0 + hit.t) : 1.0 - hit.t;
        point.lift = lift_of(ray, hit, instance);
        point.packed = hit.surface << POINT_SURFACE_SHIFT | POINT_FOUND | hit.handle |
                       flag_if(square.x + 1u == squares.size.x, POINT_LAST_COLUMN) |
                       flag_if(square.y + 1u == squares.size.y, POINT_LAST_ROW);
    }
    OWN.points.at[squares.first_point + index] = point;
}
