#version 460
// A group draws one alpha-masked triangle.
#include "common/kernel.glsl"
#include "common/tables.glsl"

#include "raster/source.glsl"

#include "raster/alpha.glsl"
#include "raster/setup.glsl"
#include "raster/write.glsl"

void main() {
    uint queue = of_this_pass(QUEUE_MASKED);
    bool working;
    uvec2 from = ITEMS(PairArray, queue)[group_item(queue, working)];
    if (!working)
        return;
    Source source = source_of(ITEMS(RasterJobArray, of_this_pass(QUEUE_RASTER_JOBS))[from.x]);
    uvec3 corners = corners_of(source, from.y);
    Vertex a = vertex_of(source, corners.x);
    Vertex b = vertex_of(source, corners.y);
    Vertex c = vertex_of(source, corners.z);
    Triangle triangle;
    ivec4 bounds = set_up(source, a, b, c, triangle);

    // The edge opposite each vertex gives its perspective-correct weight.
    float scale = power_of_two(-exponent_of(max(max3(abs(a.line)), max(max3(abs(b.line)), max3(abs(c.line))))));
    vec3 lines[3] = vec3[](cross3(b.line * scale, c.line * scale), cross3(c.line * scale, a.line * scale),
                           cross3(a.line * scale, b.line * scale));
    vec3 uvs[3];
    [[unroll]] for (int i = 0; i < 3; i++) {
        uvs[i] = GEOMETRY(Vec3Array)[source.first_uv + corners[i]];
    }
    AlphaMask mask = GEOMETRY(AlphaMaskArray)[source.material >> MATERIAL_MASK_SHIFT];
    uint covered = 0u;
    for (uint n = LANE; n < area_of(bounds); n += LANES) {
        ivec2 at = nth_of(bounds, n);
        vec3 point = vec3(at, 1.0);
        vec3 weights = vec3(dot3(lines[0], point), dot3(lines[1], point), dot3(lines[2], point));
        float sum = weights.x + weights.y + weights.z;
        weights = clamp(weights * (abs(sum) < 1e-30 ? 0.0 : reciprocal(sum)), 0.0, 1.0);
        vec3 uv = uvs[0] + (uvs[1] - uvs[0]) * weights.y + (uvs[2] - uvs[0]) * weights.z;
        float depth;
        if (covers(triangle, at, depth) && passes_alpha(mask, uv)) {
            write_sample(triangle, at, depth);
            covered++;
        }
    }
    count(COUNTER_WORK_TEXELS, covered);
}
