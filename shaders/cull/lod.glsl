// The cut through a mesh's levels of detail.

// The largest error, in the mesh's units times Draw.lod_scale, that is allowed at the near and the far side of a
// sphere.
vec2 allowed_errors(Draw draw, vec3 center, float radius) {
    if (!has(draw.flags, DRAW_PERSPECTIVE))
        return vec2(1.0);
    float z = dot3(draw.rows[2].xyz, center) + draw.rows[2].w;
    return max(vec2(z - radius * draw.z_scale, z + radius * draw.z_scale), 1.0);
}

uint resident_lod(Draw draw) {
    return (draw.flags >> DRAW_RESIDENT_LOD_SHIFT) & 31u;
}

bool is_fine_enough(Draw draw, LodBound bound) {
    return bound.level != ROOT_LEVEL &&
           bound.error * draw.lod_scale <= allowed_errors(draw, bound.center, bound.radius).x;
}

// Whether the cut can pass through clusters with these errors, whose LOD spheres allow `allowed`.
bool may_hold_cut(Draw draw, vec2 allowed, float min_error, float max_parent_error) {
    bool too_coarse = resident_lod(draw) == 0u && min_error * draw.lod_scale > allowed.y * 1.01;
    bool too_fine = max_parent_error < ROOT_ERROR && max_parent_error * draw.lod_scale < allowed.x * 0.99;
    return !too_coarse && !too_fine;
}
