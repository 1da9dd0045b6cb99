#version 460
// Goes over a raster job again, a thread for each triangle, and adds up the lengths of its rows without drawing them.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/explain/charge.glsl"

#include "raster/source.glsl"

#include "raster/setup.glsl"
#include "raster/span.glsl"

// Whether it is set up, and the texels that it covers.
uvec2 measure(Source source, uint index) {
    uvec3 corners = corners_of(source, index);
    Vertex a = vertex_of(source, corners.x);
    Vertex b = vertex_of(source, corners.y);
    Vertex c = vertex_of(source, corners.z);
    if (is_empty(sample_bounds(source, a, b, c)) || (a.clipped && b.clipped && c.clipped))
        return uvec2(0u);
    Triangle triangle;
    ivec4 bounds = set_up(source, a, b, c, triangle);
    Spans spans = spans_within(triangle, bounds);
    uint texels = 0u;
    for (int y = bounds.y; y <= bounds.w; y++) {
        ivec2 span = solve_row(spans, y);
        texels += max(span.y - span.x + 1, 0);
    }
    // Near the light, bounds are the whole page, and the rasterizer has other means to cull.
    return uvec2(texels != 0u || (!is_empty(bounds) && a.snaps && b.snaps && c.snaps), texels);
}

void main() {
    uint queue = of_this_pass(QUEUE_RASTER_JOBS);
    bool working;
    RasterJob job = ITEMS(RasterJobArray, queue)[group_item(queue, working)];
    Source source = source_of(job);
    uvec2 own = uvec2(0u);
    for (uint index = LANE; index < (working ? source.triangle_count : 0u); index += LANES)
        own += measure(source, index);
    uvec2 sum = subgroupAdd(own);
    if (!subgroupElect() || sum.x == 0u)
        return;
    bool masked = has(source.material, MATERIAL_MASKED);
    uint cost = masked ? sum.x * COST_OF_MASKED_TRIANGLE + sum.y * COST_OF_MASKED_TEXEL : sum.y * COST_OF_TEXEL;
    charge(job.draw, job.page_layer, Work(uvec2(cost, 0u), flag_if(masked, sum.y)));
    if (masked) {
        atomicAdd(OWN.draw_work.at[job.draw].masked_triangles, sum.x);
        atomicAdd(OWN.draw_work.at[job.draw].masked_texels, sum.y);
    }
}
