#version 460
// A group draws part of one alpha-masked triangle.
#include "common/kernel.glsl"
#include "common/tables.glsl"

#include "raster/alpha.glsl"
#include "raster/span.glsl"
#include "raster/write.glsl"

// A software driver pays for a write whether or not a thread makes it. So there a thread tests a run of samples, four
// at a time, and then writes those that passed.
const int RUN = CPU ? 32 : 1;

// A bit for each of four samples from `at` to the right, if it is not clipped and passes the alpha test.
uint test_samples(MaskedJob job, Triangle triangle, AlphaMask mask, ivec2 at) {
    vec4 x = vec4(at.x + ivec4(0, 1, 2, 3));
    vec4 weights[3];
    [[unroll]] for (int i = 0; i < 3; i++) {
        weights[i] = job.weights[0][i] * x + job.weights[1][i] * float(at.y) + job.weights[2][i];
    }
    vec4 sum = weights[0] + weights[1] + weights[2];
    vec4 scale = mix(reciprocal(sum), vec4(0.0), lessThan(abs(sum), vec4(1e-30)));
    vec4 second = clamp(weights[1] * scale, 0.0, 1.0);
    vec4 third = clamp(weights[2] * scale, 0.0, 1.0);
#define INTERPOLATED(i) (job.uvs[0][i] + job.uvs[1][i] * second + job.uvs[2][i] * third)
    uvec4 passes = passes_alpha(mask, INTERPOLATED(0), INTERPOLATED(1), INTERPOLATED(2));
    passes &= uvec4(lessThanEqual(depths_at(triangle, x, at.y), vec4(1.0)));
    return CPU ? passes.x | passes.y << 1 | passes.z << 2 | passes.w << 3 : passes.x;
}

void main() {
    uint queue = of_this_pass(QUEUE_MASKED);
    bool working;
    MaskedJob job = ITEMS(MaskedJobArray, queue)[group_item(queue, working)];
    Spans spans = spans_of(job.part, working);
    AlphaMask mask = GEOMETRY(AlphaMaskArray)[job.part.mask];
    uint covered = 0u, tested = 0u;
    EACH_ROW (y, spans) {
        for (ivec2 span = row_span(spans, y) + ivec2(int(LANE) % COLUMNS, 0); span.x <= span.y;
             span.x += RUN * COLUMNS) {
            int length = CPU ? min(RUN, span.y - span.x + 1) : 1;
            uint passed = 0u;
            int n = 0;
            do
                passed |= test_samples(job, spans.triangle, mask, ivec2(span.x + n, y)) << n;
            while (CPU && (n += 4) < length);
            passed &= NONE >> (32 - length);
            covered += CPU ? bitCount(passed) : passed;
            tested += length;
            for (; passed != 0u; passed &= CPU ? passed - 1u : 0u) {
                ivec2 at = ivec2(span.x + (CPU ? findLSB(passed) : 0), y);
                write_sample(spans.triangle, at, depth_at(spans.triangle, at));
            }
        }
    }
    count_both(COUNTER_WORK_TEXELS, covered, COUNTER_WORK_MASKED_TEXELS, tested);
}
