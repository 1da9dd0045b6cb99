// Fetches a raster job's triangles and puts them on its page.

struct Source {
    Draw draw;
    vec2 origin; // the page's corner in view space
    ivec2 last;  // sample of the page that is on the map
    vec4 lens;   // a camera's focal lengths, and its axis from the page's corner
    uint page_layer;
    uint first_vertex;
    uint first_triangle;
    uint triangle_count;
    uint material;
    uint first_uv;
};

Source source_of(RasterJob job) {
    Source source;
    source.draw = ITEMS(DrawArray, QUEUE_DRAWS)[job.draw];
    vec2 page = vec2(unpack_page(job.page)) * float(PAGE_SIZE);
    source.origin = source.draw.corner + page;
    source.last = CAMERA ? ivec2(min(source.draw.size - page, float(PAGE_SIZE))) - 1 : ivec2(PAGE_SIZE - 1u);
    source.lens = CAMERA ? u.target.maps.at[source.draw.mip_view / MAP_MIPS].lens - vec4(0.0, 0.0, page) : vec4(0.0);
    source.page_layer = job.page_layer;
    Cluster cluster = GEOMETRY(ClusterArray)[job.cluster];
    source.first_vertex = cluster.first_vertex;
    source.first_triangle = cluster.first_triangle;
    source.triangle_count = cluster.triangle_count;
    source.material = cluster.material;
    source.first_uv = cluster.first_uv;
    return source;
}

uvec3 corners_of(Source source, uint triangle) {
    uint word = GEOMETRY(WordArray)[source.first_triangle + triangle];
    return uvec3(word, word >> 8, word >> 16) & 255u;
}

// Wind bends a mesh by the square of the height within it.
vec3 view_vertex(Draw draw, vec3 position) {
    float height = clamp(position.y * draw.bend.x + draw.bend.y, 0.0, 1.0);
    return vec3(dot3(draw.rows[0].xyz, position) + draw.rows[0].w, dot3(draw.rows[1].xyz, position) + draw.rows[1].w,
                dot3(draw.rows[2].xyz, position) + draw.rows[2].w) +
           draw.sway * (height * height);
}

// Vertices this close to the page, in texels, snap to 1/256 of a texel, and edges between them are exact integers.
#define GUARD_BAND 8000.0

struct Vertex {
    vec3 line;     // homogeneous (x, y, w), with the page's samples at whole x / w and y / w
    vec2 point;    // texels from the page's corner; means nothing when `clipped` with perspective
    ivec2 snapped; // from the first sample, if `snaps`
    float depth;
    bool clipped; // by the near plane
    bool snaps;
};

Vertex vertex_of(Source source, uint corner) {
    vec3 view = view_vertex(source.draw, vertex_value(source.first_vertex + corner));
    bool perspective = has(source.draw.flags, DRAW_PERSPECTIVE);
    float w = perspective ? view.z : 1.0;
    float shrink = perspective ? reciprocal(max(w, 1.0)) : 1.0;
    Vertex vertex;
    vertex.point = view.xy * shrink - source.origin;
    vertex.line = vec3(view.xy - source.origin * w - 0.5 * w, w);
    vertex.depth = perspective ? min(shrink, 1.0) : view.z;
    vertex.clipped = perspective ? w < 1.0 : view.z > 1.0 && !has(source.draw.flags, DRAW_SUN);
    vertex.snaps = w >= 1.0 && max(abs(vertex.point.x), abs(vertex.point.y)) < GUARD_BAND;
    vertex.snapped = ivec2(floor(clamp(vertex.point, -GUARD_BAND, GUARD_BAND) * 256.0 + 0.5)) - 128;
    return vertex;
}

// The page's samples within the triangle's bounds, as (low, high).
ivec4 sample_bounds(Source source, Vertex a, Vertex b, Vertex c) {
    if (min(a.line.z, min(b.line.z, c.line.z)) < 1.0)
        return ivec4(0, 0, source.last);
    ivec2 low = min(a.snapped, min(b.snapped, c.snapped));
    ivec2 high = max(a.snapped, max(b.snapped, c.snapped));
    return ivec4(max((low + 255) >> 8, 0), min(high >> 8, source.last));
}

bool is_culled_face(Source source, bool positive_area) {
    return !has(source.material, MATERIAL_TWO_SIDED) && positive_area == has(source.draw.flags, DRAW_MIRRORED);
}
