#version 460
// Traces a pair's ray from the point to the light. `arguments.index` is the queue.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/error/truth.h"

OWN_UNIFORMS(Truth);

#define SHADOW_RAY true
#include "features/error/ray.glsl"

// In centimetres: a local light's near plane.
#define LIGHT_CLEARANCE 1.0

void main() {
    if (thread_index() >= queue_length(arguments.index))
        return;
    TruePair pair = ITEMS(TruePairArray, arguments.index)[thread_index()];
    TruePoint point = OWN.points.at[pair.point];
    vec3 light = OWN.lights.at[pair.packed % (1u << PAIR_VIEW_SHIFT)].position;
    vec3 start = point.position + (dot3(point.lift, light - point.position) < 0.0 ? -point.lift : point.lift);
    vec3 to_light = light - start;
    vec3 direction = to_light * inverse_root(max(dot3(to_light, to_light), 1e-30));
    Hit hit = trace(
        Ray(OWN.eyes[pair.packed >> PAIR_VIEW_SHIFT], start, direction, dot3(to_light, direction) - LIGHT_CLEARANCE));
    ITEMS(TruePairArray, arguments.index)[thread_index()].packed =
        hit.finished ? pair.packed | flag_if(hit.found, PAIR_SHADOWED) : PAIR_UNKNOWN;
}
