#version 460
// A group draws part of one alpha-masked triangle.
#include "common/kernel.glsl"
#include "common/tables.glsl"

#include "raster/alpha.glsl"
#include "raster/span.glsl"
#include "raster/write.glsl"

// A software driver pays for a write whether or not a thread makes it. So a thread tests a run of samples first, and
// then writes those that passed and are not hidden.
const int RUN = CPU ? 32 : 1;

vec3 uv_at(MaskedJob job, ivec2 at) {
    vec3 weights = job.weights[0] * float(at.x) + job.weights[1] * float(at.y) + job.weights[2];
    float sum = weights.x + weights.y + weights.z;
    weights = clamp(weights * (abs(sum) < 1e-30 ? 0.0 : reciprocal(sum)), 0.0, 1.0);
    return job.uvs[0] + job.uvs[1] * weights.y + job.uvs[2] * weights.z;
}

void main() {
    uint queue = of_this_pass(QUEUE_MASKED);
    bool working;
    MaskedJob job = ITEMS(MaskedJobArray, queue)[group_item(queue, working)];
    Spans spans = spans_of(job.part, working);
    AlphaMask mask = GEOMETRY(AlphaMaskArray)[job.mask];
    uint covered = 0u;
    EACH_ROW (y, spans) {
        for (ivec2 span = row_span(spans, y); span.x <= span.y; span.x += RUN * COLUMNS) {
            uint shown = 0u;
            int n = 0;
            do {
                ivec2 at = ivec2(span.x + n * COLUMNS, y);
                float depth = depth_at(spans.triangle, at);
                uint passes = uint(depth <= 1.0) & uint(passes_alpha(mask, uv_at(job, at)));
                covered += passes;
                shown |= (passes & uint(!CPU || may_show(spans.triangle, at, depth))) << n;
            } while (++n < min(RUN, span.y - span.x + 1));
            for (; shown != 0u; shown &= shown - 1u) {
                ivec2 at = ivec2(span.x + (CPU ? findLSB(shown) * COLUMNS : 0), y);
                write_sample(spans.triangle, at, depth_at(spans.triangle, at));
            }
        }
    }
    count(COUNTER_WORK_TEXELS, covered);
}
