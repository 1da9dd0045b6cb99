#version 460
// Queues a pair for each light that reaches a point, and that the point faces. `arguments.index` is the queue.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/error/truth.h"

OWN_UNIFORMS(Truth);

#include "mark/receiver.glsl"

#include "mark/light_grid.glsl"
#include "mark/lights.glsl"

// Light that is parallel to a surface to within rounding does not fall on it.
#define LEAST_SQUARED_COSINE (1.0 / 16777216.0)

bool faces(TruePoint point, vec3 to_light) {
    float cosine = dot3(point.lift, to_light * inverse_root(max(dot3(to_light, to_light), 1e-30)));
    return (cosine > 0.0 || lets_light_through(point.packed >> POINT_SURFACE_SHIFT)) &&
           cosine * cosine > dot3(point.lift, point.lift) * LEAST_SQUARED_COSINE;
}

void main() {
    SampleGrid squares = OWN.grid;
    uvec2 square = gl_WorkGroupID.xy * PIXEL_TILE + uvec2(LANE % PIXEL_TILE, LANE / PIXEL_TILE);
    uvec2 kept = min(square, squares.size - 1u);
    uint index = squares.first_point + kept.y * squares.size.x + kept.x;
    TruePoint point = OWN.points.at[index];
    bool lit = !halted() && square == kept && point.packed != 0u;
    find_cell_lights(lit ? point.position : vec3(1e30), lit ? point.position : vec3(-1e30));
    uint first = OWN.view << PAIR_VIEW_SHIFT | OWN.first_light;
    uvec2 cursor = uvec2(0u);
    for (uint number; next_cell_light(cursor, number);) {
        LocalLight light = OWN.pixels.local_lights.at[number];
        vec3 to_light = light.position - point.position;
        uint item = queue_reserve(arguments.index, uint(lit && reaches(light, -to_light) && faces(point, to_light)));
        if (item != NONE)
            ITEMS(TruePairArray, arguments.index)[item] = TruePair(index, first + number);
    }
}
