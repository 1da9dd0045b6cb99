// Where a page is, in metres.
#include "common/bounds.glsl"

#define METRES_PER_CM 0.01

float size_of(Map map, uint mip) {
    float page_cm = has(map.flags, MAP_SUN) ? power_of_two(sun_page_shift(map.sun_level))
                                            : map.range * map.cm_per_unit.x * float(PAGE_SIZE << mip);
    return page_cm * METRES_PER_CM;
}

// From the nearest camera, or 0 without one.
float distance_of(Map map, uint page) {
    vec2 center = (vec2(unpack_page(page)) + 0.5) * float(PAGE_SIZE);
    float nearest = 0.0;
    for (uint i = 0u; i < frame.world.eye_count; i++) {
        vec3 away = vec3(frame.world.eyes[i].xyz - map.cell);
        if (has(map.flags, MAP_SUN)) {
            Placement eye = place(map, frame.world.eyes[i].xyz, vec3(0.0));
            away = vec3((center + eye.corner - eye.origin.xy) * power_of_two(sun_texel_shift(map.sun_level)), 0.0);
        }
        nearest = i == 0u ? dot3(away, away) : min(nearest, dot3(away, away));
    }
    return nearest * inverse_root(max(nearest, 1e-6)) * METRES_PER_CM;
}
