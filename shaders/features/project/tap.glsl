// Reads a light's shadow maps at a point, from the finest mapped page that holds it (4.7).

const bool SUN = (VARIANT & VARIANT_SUN) != 0u;

// Grazing light is biased as though it fell no flatter than this.
#define LEAST_COSINE (1.0 / 32.0)
// What rounding may have done to a depth near 0.5, and to a distance as a share of itself.
#define DEPTH_SLACK (2.0 / 16777216.0)
#define DISTANCE_SLACK (1.0 / 262144.0)

// A light at a receiver.
struct Beam {
    LocalLight light;
    Emitter emitter;
    vec3 to_light; // unit length, like the next
    vec3 normal;   // on the light's side
    float distance;
    int level; // the clipmap level or the mip that marking asks for
    bool reaches;
    bool shaded; // it reaches a side that takes light
};

struct Tap {
    uint slot;  // NONE if no level has the page
    uint texel; // within the page
    int level;
    uint depth;
    vec3 aside; // from the point to the texel's centre
    vec3 to_light;
    float gap;   // from there towards the light to the caster, in centimetres; negative if that lies behind
    float size;  // of the texel
    float slack; // the gap's uncertainty
};

vec3 unit(vec3 v) {
    return v * inverse_root(max(dot3(v, v), 1e-30));
}

uint mapped_slot(MapPoint point, ivec2 texel) {
    uint wrap = SUN ? wrap_of(u.target.maps.at[point.mip_view / MAP_MIPS].window) : 0u;
    uint table = SUN ? point.table : table_of(point.mip_view);
    uint slot = slot_of_entry(PAGE_TABLES[entry_index(table, wrap, point.mip_view % MAP_MIPS, texel >> PAGE_SHIFT)]);
    return slot != NONE && has(PAGES[slot].flags, PAGE_MAPPED) ? slot : NONE;
}

void measure_on_sun(inout Tap tap, vec3 position, vec2 to_center) {
    uint map = OWN.pixels.sun.first_map + uint(clamp(tap.level, OWN.pixels.sun.first_level, OWN.pixels.sun.last_level) -
                                               OWN.pixels.sun.first_level);
    float cm_per_depth = reciprocal(u.target.maps.at[map].rows[2].w);
    SunLevel own = sun_level(tap.level);
    float along =
        float((SUN_LEVELS ? own.camera_cell.z : OWN.shading.camera_depth) - u.target.maps.at[map].sun_depth_center) +
        ((SUN_LEVELS ? own.camera_offset.z : OWN.shading.camera_depth_offset) + dot3(own.axes[2], position));
    tap.size = power_of_two(sun_texel_shift(tap.level));
    tap.aside = (own.axes[0] * to_center.x + own.axes[1] * to_center.y) * tap.size;
    tap.to_light = -own.axes[2];
    tap.gap = along + (uintBitsToFloat(tap.depth) - 0.5) * cm_per_depth;
    tap.slack = DEPTH_SLACK * cm_per_depth;
}

void measure_on_face(inout Tap tap, LocalLight light, vec3 from_light, uint face, float z, vec2 to_center) {
    tap.size = z * power_of_two(tap.level) * reciprocal(light.focal);
    vec3 step = vec3(to_center * tap.size, 0.0);
    tap.aside = light.type == LOCAL_SPOT ? light.right * step.x + light.up * step.y
                : face < 2u              ? step.zxy
                : face < 4u              ? step.yzx
                                         : step;
    vec3 center = from_light + tap.aside;
    tap.to_light = -unit(center);
    float distance = -dot3(center, tap.to_light);
    tap.gap = distance * (1.0 - reciprocal(max(z * uintBitsToFloat(tap.depth), 1e-6)));
    tap.slack = distance * DISTANCE_SLACK;
}

Tap tap_at(Beam beam, vec3 position, int first_level, bool wanted) {
    vec3 from_light = position - beam.light.position;
    uint face = 0u;
    vec3 on_map = SUN ? vec3(0.0) : on_face(beam.light, from_light, face);
    int last_level = SUN ? OWN.pixels.sun.last_level : int(MAP_MIPS) - 1;
    Tap tap;
    tap.slot = NONE;
    tap.level = min(first_level, last_level + 1) - 1;
    vec2 at = vec2(0.0);
    while (wanted && tap.slot == NONE && tap.level < last_level) {
        tap.level++;
        MapPoint point = SUN ? sun_point(position, tap.level) : local_point(beam.light, face, on_map, uint(tap.level));
        at = clamp(point.texel, 0.0, float(MAP_SIZE >> (point.mip_view % MAP_MIPS)) - 0.01);
        if (!SUN || at == point.texel)
            tap.slot = mapped_slot(point, ivec2(at));
    }
    uvec2 texel = uvec2(at) % PAGE_SIZE;
    tap.texel = texel.y * PAGE_SIZE + texel.x;
    tap.depth = tap.slot == NONE ? 0u : u.target.dynamic_layer.at[tap.slot * PAGE_TEXELS + tap.texel];
    if (SUN)
        measure_on_sun(tap, position, floor(at) + 0.5 - at);
    else
        measure_on_face(tap, beam.light, from_light, face, on_map.z, floor(at) + 0.5 - at);
    return tap;
}

// Whether a tap holds a caster above the receiver's own plane. It was made at `offset` from the receiver, which is
// `climb` towards the light. Both biases act on depth alone, so they never move a shadow's edge.
bool finds_caster(Tap tap, Beam beam, Receiver receiver, vec3 offset, float climb) {
    float secant = reciprocal(max(dot3(beam.normal, tap.to_light), LEAST_COSINE));
    float rise = max(-dot3(beam.normal, offset + tap.aside - tap.to_light * climb) * secant, 0.0);
    float lift = OWN.shading.normal_bias * (tap.size + receiver.pixel_size) +
                 max3(abs(OWN.pixels.receivers.ahead)) * DEPTH_SLACK;
    return tap.depth != 0u && climb + tap.gap > rise * OWN.shading.slope_bias + lift * secant + tap.slack;
}
