#version 460
// A group draws part of one solid triangle.
#include "common/kernel.glsl"
#include "common/tables.glsl"

#include "raster/span.glsl"
#include "raster/write.glsl"

void main() {
    uint queue = of_this_pass(QUEUE_SPANS);
    bool working;
    SpanJob job = ITEMS(SpanJobArray, queue)[group_item(queue, working)];
    Spans spans = spans_of(job, working);
    uint covered = 0u;
    EACH_ROW (y, spans) {
        ivec2 span = row_span(spans, y);
        // From a multiple of COLUMNS, so that the threads of a row write to one sector of a GPU's cache.
        for (int x = (span.x & -COLUMNS) + int(LANE) % COLUMNS; x <= span.y; x += COLUMNS) {
            float depth = depth_at(spans.triangle, ivec2(x, y));
            if (depth <= 1.0 && (CPU || x >= span.x)) {
                write_sample(spans.triangle, ivec2(x, y), depth);
                covered++;
            }
        }
    }
    count(COUNTER_WORK_TEXELS, covered);
}
