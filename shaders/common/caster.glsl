// An instance on a map: its bounds, its wind and its layer (8.1).

struct Caster {
    vec4 rows[3]; // from the mesh to the view space of mip 0
    vec2 corner;
    vec3 growth;
    ViewBox box;
    Footprint footprint;
    bool wind_allowed;
    bool wind_invalidates; // if it blows
    bool deformation_invalidates;
    bool dynamic;
};

bool is_recent(uint then, uint tick) {
    return then != 0u && tick - then < u.rules.static_threshold;
}

Caster caster_on(Map map, GpuInstance instance, uint tick) {
    Caster caster;
    Placement placement = place(map, instance.cell, instance.offset);
    [[unroll]] for (int i = 0; i < 3; i++) {
        vec3 row = map.rows[i].xyz;
        caster.rows[i] = vec4(dot3(row, instance.axis[0]), dot3(row, instance.axis[1]), dot3(row, instance.axis[2]),
                              placement.origin[i]);
    }
    caster.corner = placement.corner;

    int last_wind_level = int((instance.flags >> INSTANCE_WIND_LEVEL_SHIFT) & 63u) + u.rules.wind_level_bias;
    caster.wind_allowed =
        instance.wind_amplitude > 0.0 &&
        (!has(map.flags, MAP_SUN) || map.sun_level <= last_wind_level || has(instance.flags, INSTANCE_WIND_EVERYWHERE));
    float bounds = max(instance.wind_bounds, rule(RULE_TRUE_BOUNDS) ? instance.wind_amplitude : 0.0);
    caster.growth = last_column(map.rows) * (caster.wind_allowed ? bounds : 0.0);
    caster.box = view_box(caster.rows, instance.center, instance.extent, caster.growth, BOX_MARGIN);
    caster.footprint = footprint_on(map, caster.box, caster.corner);

    bool flexible = !has(instance.flags, INSTANCE_RIGID);
    bool deformable = flexible && rule(RULE_DEFORMATION_INVALIDATES);
    caster.wind_invalidates = flexible && caster.wind_allowed;
    caster.deformation_invalidates = deformable && has(instance.flags, INSTANCE_DEFORMING);
    caster.dynamic = has(map.flags, MAP_UNCACHED) || caster.wind_invalidates || caster.deformation_invalidates ||
                     is_recent(instance.changed_tick, tick) || (deformable && is_recent(instance.deformed_tick, tick));
    return caster;
}

bool wind_blows(GpuInstance instance) {
    bool near = has(instance.flags, INSTANCE_WIND_EVERYWHERE);
    [[unroll]] for (uint i = 0u; i < 4u; i++) {
        vec3 away = vec3(instance.cell - frame.world.eyes[i].xyz);
        near =
            near || (i < frame.world.eye_count && dot3(away, away) <= instance.wind_distance * instance.wind_distance);
    }
    return near;
}

// Two parabolas that stand in for a sine. `phase` is in 1/2^32 of a turn.
float wave(uint phase) {
    float x = float(int(phase) >> 16) * (1.0 / 32768.0);
    return 4.0 * x * (1.0 - abs(x));
}

// How far the top of the mesh is from its rest, in the world; never more than the amplitude.
vec3 wind_offset(GpuInstance instance) {
    uvec3 cell = uvec3(instance.cell);
    uint phase = frame.world.time * instance.wind_frequency + scramble(cell.x + scramble(cell.z));
    return vec3(0.8 * wave(phase), 0.0, 0.59375 * wave(phase + 0x40000000u)) * instance.wind_amplitude;
}
