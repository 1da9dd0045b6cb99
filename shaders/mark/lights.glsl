// Where a receiver falls on a light's maps (3.5).

Sun clipmap = OWN.pixels.sun;

struct MapPoint {
    uint mip_view; // NONE if the light's maps do not hold it
    uint table;
    vec2 texel; // within the window
};

const bool SUN_LEVELS = (VARIANT & VARIANT_SUN_LEVELS) != 0u;

// Without SUN_LEVELS it lacks the camera's depth.
SunLevel sun_level(int level) {
    if (SUN_LEVELS)
        return SunLevelArray(clipmap.levels)
            .at[clamp(level, clipmap.first_level, clipmap.last_level) - clipmap.first_level];
    return SunLevel(clipmap.axes, 1.0, ivec3(clipmap.camera_cell, 0), vec3(clipmap.camera_offset, 0.0));
}

int sun_level_at(vec3 position, float factor, vec3 axes[3]) {
    if (grid.perspective != 0u)
        return max(exponent_of(dot3(position, position) * factor * factor) >> 1, clipmap.first_level);
    // An orthographic view's texels follow its pixels, as long as the level reaches the point.
    float sideways = max(abs(dot3(axes[0], position)), abs(dot3(axes[1], position)));
    return max(exponent_of(max(factor, sideways)), clipmap.first_level);
}

// With SUN_LEVELS, the finest level that would be asked for, or a finer one, if all had its own pose and bias.
int sun_level_of(Receiver receiver, float bias_factor) {
    float factor = clipmap.level_factor * bias_factor;
    if (!SUN_LEVELS)
        return sun_level_at(receiver.position, factor, clipmap.axes);
    int level = sun_level_at(receiver.position, factor, vec3[](vec3(0.0), vec3(0.0), vec3(0.0))) - 1;
    SunLevel own;
    do
        own = sun_level(++level);
    while (level <= clipmap.last_level && sun_level_at(receiver.position, factor * own.bias_factor, own.axes) > level);
    return level;
}

MapPoint sun_point(vec3 position, int level) {
    uint index = uint(level - clipmap.first_level);
    SunLevel own = sun_level(level);
    // The window's centre follows the camera in steps of the level's radius.
    int shift = min(level, clipmap.last_level) + 1;
    ivec2 center = ((own.camera_cell.xy + (1 << (shift - 1))) >> shift) << shift;
    vec2 along = vec2(dot3(own.axes[0], position), dot3(own.axes[1], position));
    vec2 from_center = along + (vec2(own.camera_cell.xy - center) + own.camera_offset.xy);
    return MapPoint(level > clipmap.last_level ? NONE : (clipmap.first_map + index) * MAP_MIPS,
                    clipmap.storage + index * (table_words(0u) / 2u) * clipmap.storage_halves,
                    from_center * power_of_two(-sun_texel_shift(shift - 1)) + float(MAP_SIZE / 2u));
}

// What a receiver asks of the sun. The mip view is NONE if it needs no shadow.
MapPoint sun_request(Receiver receiver, float global_factor) {
    int level = sun_level_of(receiver, dynamic_bias_factor(receiver, global_factor));
    MapPoint point = sun_point(receiver.position, level);
    point.mip_view = needs_shadow(receiver, -sun_level(level).axes[2]) ? point.mip_view : NONE;
    return point;
}

bool reaches(LocalLight light, vec3 from_light) {
    float squared = dot3(from_light, from_light);
    float ahead = dot3(from_light, light.direction);
    bool in_cone = ahead > 0.0 && ahead * ahead >= light.cos_cone * light.cos_cone * squared;
    return squared <= light.range * light.range && (light.type == LOCAL_POINT || in_cone);
}

// A direction in the axes of the map that it falls on. Cube face 2a + s looks along axis a, backwards if s is 1.
vec3 on_face(LocalLight light, vec3 from_light, out uint face) {
    vec3 size = abs(from_light);
    uint axis = size.x >= size.y && size.x >= size.z ? 0u : size.y >= size.z ? 1u : 2u;
    vec3 cube = axis == 0u ? from_light.yzx : axis == 1u ? from_light.zxy : from_light;
    vec3 spot = vec3(dot3(light.right, from_light), dot3(light.up, from_light), dot3(light.direction, from_light));
    face = light.type == LOCAL_SPOT ? 0u : 2u * axis + uint(cube.z < 0.0);
    return light.type == LOCAL_SPOT ? spot : vec3(cube.xy, abs(cube.z));
}

uint local_mip_of(LocalLight light, float distance, float pixel_size) {
    float footprint = pixel_size * light.mip_factor * reciprocal(max(distance, 1e-3));
    uint mip = uint(clamp(exponent_of(footprint), 0, int(MAP_MIPS) - 1));
    // The even and odd modes round towards coarser.
    return min(u.rules.mip_mode == 1u ? (mip + 1u) & ~1u : u.rules.mip_mode == 2u ? mip | 1u : mip, MAP_MIPS - 1u);
}

MapPoint local_point(LocalLight light, uint face, vec3 on_map, uint mip) {
    uint storage = light.storage + face * (words_before_mip(MAP_MIPS) / 2u) * light.storage_halves;
    vec2 texel = on_map.xy * (light.focal * reciprocal(max(on_map.z, 1e-3))) + float(MAP_SIZE / 2u);
    return MapPoint((light.first_map + face) * MAP_MIPS + mip, table_of_mip(storage, light.storage_halves, mip),
                    texel * power_of_two(-int(mip)));
}

// What a receiver asks of a local light. The mip view is NONE if it needs no shadow.
MapPoint local_request(Receiver receiver, LocalLight light, float global_factor) {
    vec3 from_light = receiver.position - light.position;
    uint face;
    vec3 on_map = on_face(light, from_light, face);
    uint mip = local_mip_of(light, on_map.z, receiver.pixel_size * dynamic_bias_factor(receiver, global_factor));
    MapPoint point = local_point(light, face, on_map, mip);
    point.mip_view = reaches(light, from_light) && needs_shadow(receiver, -from_light) ? point.mip_view : NONE;
    return point;
}
