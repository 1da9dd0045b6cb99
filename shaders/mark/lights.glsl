// Where a receiver falls on a light's maps (3.5).

Sun clipmap = OWN.pixels.sun;

struct MapPoint {
    uint mip_view; // NONE if the light's maps do not hold it
    uint table;
    vec2 texel; // within the window
};

int sun_level_of(Receiver receiver, float bias_factor) {
    float factor = clipmap.level_factor * bias_factor;
    float squared = dot3(receiver.position, receiver.position);
    if (grid.perspective != 0u)
        return max(exponent_of(squared * factor * factor) >> 1, clipmap.first_level);
    // An orthographic view's texels follow its pixels, as long as the level reaches the point.
    float sideways = max(abs(dot3(clipmap.axes[0], receiver.position)), abs(dot3(clipmap.axes[1], receiver.position)));
    return max(exponent_of(max(factor, sideways)), clipmap.first_level);
}

MapPoint sun_point(vec3 position, int level) {
    uint index = uint(level - clipmap.first_level);
    // The window's centre follows the camera in steps of the level's radius.
    int shift = min(level, clipmap.last_level) + 1;
    ivec2 center = ((clipmap.camera_cell + (1 << (shift - 1))) >> shift) << shift;
    vec2 along = vec2(dot3(clipmap.axes[0], position), dot3(clipmap.axes[1], position));
    vec2 from_center = along + (vec2(clipmap.camera_cell - center) + clipmap.camera_offset);
    return MapPoint(level > clipmap.last_level ? NONE : (clipmap.first_map + index) * MAP_MIPS,
                    clipmap.storage + index * (table_words(0u) / 2u) * clipmap.storage_halves,
                    from_center * power_of_two(-sun_texel_shift(shift - 1)) + float(MAP_SIZE / 2u));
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
