// A group takes one cluster on one page. It draws the small solid triangles, a thread each, and queues the others.
// With BINS it also bins those, which otherwise raster/bin.comp does. That is no specialization constant, because
// SwiftShader compiles code that one rules out, and runs out of memory on so much.
#include "common/kernel.glsl"
#include "common/tables.glsl"

#include "raster/source.glsl"

#include "raster/setup.glsl"
#include "raster/write.glsl"

#ifdef BINS
#include "raster/bin.glsl"
#endif

#define SMALL_SIDE (64 * 256) // keeps short_edge() within 32 bits

// Whether all three vertices are past the same side of the page.
bool misses_page(Vertex a, Vertex b, Vertex c) {
    vec3 w = vec3(a.line.z, b.line.z, c.line.z);
    vec3 x = vec3(a.line.x, b.line.x, c.line.x);
    vec3 y = vec3(a.line.y, b.line.y, c.line.y);
    return max3(x + w) < 0.0 || max3(y + w) < 0.0 || min3(x - w * float(PAGE_SIZE)) > 0.0 ||
           min3(y - w * float(PAGE_SIZE)) > 0.0;
}

uint draw_small(Source source, Vertex a, Vertex b, Vertex c, int side, ivec4 bounds) {
    Triangle triangle;
    triangle.edges = ivec3[](short_edge(edge_normal(a.snapped, b.snapped) * side, a.snapped),
                             short_edge(edge_normal(b.snapped, c.snapped) * side, b.snapped),
                             short_edge(edge_normal(c.snapped, a.snapped) * side, c.snapped));
    triangle.plane = snapped_plane(a, b, c);
    finish_setup(triangle, source, a, b, c);
    // Threads look for their next covered sample, then write together.
    uint covered = 0u;
    for (ivec2 next = bounds.xy; next.y <= bounds.w;) {
        ivec2 at;
        float depth;
        bool found;
        do {
            at = next;
            found = covers(triangle, at, depth);
            next = at.x < bounds.z ? ivec2(at.x + 1, at.y) : ivec2(bounds.x, at.y + 1);
        } while (CPU && !found && next.y <= bounds.w);
        if (found) {
            write_sample(triangle, at, depth);
            covered++;
        }
    }
    return covered;
}

void queue_triangles(uint job, uint chosen) {
    uint queue = of_this_pass(QUEUE_LARGE);
    uint index = queue_reserve(queue, bitCount(chosen));
    for (; chosen != 0u && index != NONE; chosen &= chosen - 1u, index++)
        ITEMS(LargeTriangleArray, queue)[index].source = uvec2(job, LANE + findLSB(chosen) * LANES);
}

void main() {
    uint queue = of_this_pass(QUEUE_RASTER_JOBS);
    bool working;
    Source source = source_of(ITEMS(RasterJobArray, queue)[group_item(queue, working)]);
    bool masked = has(source.material, MATERIAL_MASKED);
    uint covered = 0u;
    uint queued = 0u; // a bit for each of this thread's triangles
    for (uint n = 0u; LANE + n * LANES < (working ? source.triangle_count : 0u); n++) {
        uvec3 corners = corners_of(source, LANE + n * LANES);
        Vertex a = vertex_of(source, corners.x);
        Vertex b = vertex_of(source, corners.y);
        Vertex c = vertex_of(source, corners.z);
        ivec4 bounds = sample_bounds(source, a, b, c);
        ivec2 size = bounds.zw - bounds.xy + 1;
        ivec2 first = b.snapped - a.snapped;
        ivec2 second = c.snapped - a.snapped;
        ivec2 span = max(max(abs(first), abs(second)), abs(first - second));
        bool snaps = a.snaps && b.snaps && c.snaps;
        bool compact = snaps && max(span.x, span.y) < SMALL_SIDE;
        int area = first.x * second.y - first.y * second.x;
        if (min(size.x, size.y) <= 0 || (a.clipped && b.clipped && c.clipped) ||
            (compact && (area == 0 || is_culled_face(source, area > 0))) || (!snaps && misses_page(a, b, c)))
            continue;
        if (compact && !masked && size.x * size.y <= int(frame.small_samples)) {
            covered += draw_small(source, a, b, c, sign(area), bounds);
            continue;
        }
        queued |= 1u << n;
#ifdef BINS
        bin_triangle(NONE, source, corners, a, b, c);
#endif
    }
    if (CPU && !RESOLVE)
        queue_triangles(group_index(), queued);
    count(masked ? COUNTER_WORK_MASKED_TRIANGLES : COUNTER_WORK_TEXELS, masked ? bitCount(queued) : covered);
}
