#version 460
// A group draws part of one triangle row by row. It solves for each row's ends, so a sliver costs what it covers
// rather than its box.
#include "common/kernel.glsl"
#include "common/tables.glsl"

#include "raster/write.glsl"

// Threads that share a row, so that a GPU can combine their writes.
const int COLUMNS = CPU ? 1 : 8;

// The first and last covered x. A float finds the nearest sample to each crossing, and the exact test decides.
ivec2 row_span(Triangle triangle, vec3 steps, int y, ivec2 span) {
    [[unroll]] for (int i = 0; i < 3; i++) {
        ivec3 edge = triangle.edges[i];
        int side = edge.y * y + edge.z;
        int x = int(clamp(float(side) * steps[i] + 0.5, 0.0, float(PAGE_SIZE - 1u)));
        int outside = int(edge.x * x + side < 0);
        span.x = max(span.x, edge.x > 0 ? x + outside : 0);
        span.y = min(span.y, edge.x < 0 ? x - outside : edge.x == 0 && outside != 0 ? -1 : span.y);
    }
    return span;
}

void main() {
    uint queue = of_this_pass(QUEUE_SPANS);
    bool working;
    uvec2 job = ITEMS(PairArray, queue)[group_item(queue, working)];
    Triangle triangle = ITEMS(LargeTriangleArray, of_this_pass(QUEUE_LARGE))[job.x].setup;
    ivec4 rect = working ? ivec4(unpack_page(job.y), unpack_page(job.y >> 16)) : EMPTY_RECT;
    vec3 steps;
    [[unroll]] for (int i = 0; i < 3; i++) {
        steps[i] = -reciprocal(triangle.edges[i].x == 0 ? 1.0 : float(triangle.edges[i].x));
    }

    uint covered = 0u;
    for (int y = rect.y + int(LANE) / COLUMNS; y <= rect.w; y += int(LANES) / COLUMNS) {
        ivec2 span = row_span(triangle, steps, y, rect.xz);
        for (int x = span.x + int(LANE) % COLUMNS; x <= span.y; x += COLUMNS) {
            float depth = depth_at(triangle, ivec2(x, y));
            if (depth <= 1.0) {
                write_sample(triangle, ivec2(x, y), depth);
                covered++;
            }
        }
    }
    count(COUNTER_WORK_TEXELS, covered);
}
