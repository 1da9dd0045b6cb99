// Turns three vertices into edge equations and a depth plane. An edge's equation depends on its two vertices alone and
// is negated exactly when they swap, so triangles that share it leave no gap and cover nothing twice. Nothing is
// clipped: edges that leave the guard band come from homogeneous coordinates (Olano and Greer, 1997).

#define EDGE_LIMIT 0x3fffffff

// The fill rule: a sample on an edge belongs to the triangle on one side only.
int tie_bias(ivec2 normal) {
    return normal.x > 0 || (normal.x == 0 && normal.y > 0) ? 0 : -1;
}

ivec2 edge_normal(ivec2 from, ivec2 to) {
    return ivec2(from.y - to.y, to.x - from.x);
}

// For an edge and a point that are both within a few pages of the first sample.
ivec3 short_edge(ivec2 normal, ivec2 point) {
    return ivec3(normal, (tie_bias(normal) - normal.x * point.x - normal.y * point.y) >> 8);
}

// Equal to short_edge() wherever that holds.
ivec3 long_edge(ivec2 normal, ivec2 point) {
    uvec2 sum = int64_sum(int64_sum(int64_product(-normal.x, point.x), int64_product(-normal.y, point.y)),
                          uvec2(tie_bias(normal)));
    int high = int(sum.y);
    return ivec3(normal, high >= 64 ? EDGE_LIMIT : high < -64 ? -EDGE_LIMIT : int(sum.y << 24 | sum.x >> 8));
}

// Exact, and keeps products of three coordinates within a float's range.
vec3 normalized_line(vec3 line) {
    return line * power_of_two(-clamp(exponent_of(max3(abs(line))), -100, 100));
}

ivec3 any_edge(Vertex from, Vertex to, int side) {
    vec3 line = cross3(normalized_line(from.line), normalized_line(to.line));
    line *= power_of_two(21 - max(exponent_of(max(abs(line.x), abs(line.y))), -100));
    ivec2 normal = (from.snaps && to.snaps ? edge_normal(from.snapped, to.snapped) : ivec2(line.xy)) * side;
    // Passing exactly through a snapped vertex closes the corners around it.
    if (from.snaps || to.snaps)
        return long_edge(normal, from.snaps ? from.snapped : to.snapped);
    return ivec3(normal, int(clamp(line.z, -1073741000.0, 1073741000.0)) * side + tie_bias(normal));
}

vec3 snapped_plane(Vertex a, Vertex b, Vertex c) {
    vec3 first = vec3(b.snapped - a.snapped, b.depth - a.depth);
    vec3 second = vec3(c.snapped - a.snapped, c.depth - a.depth);
    vec3 normal = cross3(first, second);
    vec2 slope = normal.xy * (abs(normal.z) < 0.5 ? 0.0 : -reciprocal(normal.z));
    return vec3(slope * 256.0, a.depth - (slope.x * float(a.snapped.x) + slope.y * float(a.snapped.y)));
}

// Also gives the sign of the area, which is 0 for a triangle seen edge-on.
vec3 unsnapped_plane(Vertex a, Vertex b, Vertex c, bool perspective, out int side) {
    vec3 origin = perspective ? a.line : vec3(a.line.xy, a.depth);
    vec3 first = (perspective ? b.line : vec3(b.line.xy, b.depth)) - origin;
    vec3 second = (perspective ? c.line : vec3(c.line.xy, c.depth)) - origin;
    vec3 normal = cross3(normalized_line(first), normalized_line(second));
    float offset = dot3(normal, origin);
    float divisor = perspective ? offset : normal.z;
    side = abs(divisor) < 1e-15 ? 0 : divisor > 0.0 ? 1 : -1;
    return (perspective ? normal : vec3(-normal.xy, offset)) * reciprocal(side == 0 ? 1.0 : divisor);
}

// A camera sample's low word: the surface, and the normal that the depth plane implies, on an octahedron.
uint camera_payload(Source source, vec3 plane) {
    float ahead =
        has(source.draw.flags, DRAW_PERSPECTIVE) ? plane.z + plane.x * source.lens.z + plane.y * source.lens.w : 1.0;
    vec3 normal = -vec3(plane.xy * source.lens.xy, ahead);
    vec2 side = normal.xy * reciprocal(max(abs(normal.x) + abs(normal.y) + abs(normal.z), 1e-30));
    uvec2 stored = uvec2(clamp(side, -1.0, 1.0) * 8191.0 + 8191.5);
    return surface_of(source.draw.flags, source.material) << 29 | flag_if(normal.z < 0.0, 1u << 28) | stored.y << 14 |
           stored.x;
}

// Depths stay between the vertices', and a sun's casters are clamped to its range. Depths above 1 are clipped.
void finish_setup(inout Triangle triangle, Source source, Vertex a, Vertex b, Vertex c) {
    vec3 depths = vec3(a.depth, b.depth, c.depth);
    triangle.depth_range = clamp(vec2(min3(depths), max3(depths)), MIN_DEPTH, 1.0);
    if (a.clipped || b.clipped || c.clipped)
        triangle.depth_range.y = 2.0;
    triangle.payload = CAMERA ? camera_payload(source, triangle.plane) : 0u;
    triangle.page_layer = source.page_layer;
}

// For any triangle. Returns the samples that it may cover, which are none if it is culled.
ivec4 set_up(Source source, Vertex a, Vertex b, Vertex c, out Triangle triangle) {
    int side;
    triangle.plane = unsnapped_plane(a, b, c, has(source.draw.flags, DRAW_PERSPECTIVE), side);
    if (a.snaps && b.snaps && c.snaps) {
        ivec2 first = b.snapped - a.snapped;
        ivec2 second = c.snapped - a.snapped;
        uvec2 area = int64_sum(int64_product(first.x, second.y), int64_product(-first.y, second.x));
        side = area == uvec2(0u) ? 0 : int(area.y) < 0 ? -1 : 1;
        triangle.plane = snapped_plane(a, b, c);
    }
    triangle.edges = ivec3[](any_edge(a, b, side), any_edge(b, c, side), any_edge(c, a, side));
    finish_setup(triangle, source, a, b, c);
    return side == 0 || is_culled_face(source, side > 0) ? EMPTY_RECT : sample_bounds(source, a, b, c);
}
