#version 460
// Goes over this frame's raster jobs again, a thread for each triangle, and counts the triangles on each texel. Alpha
// masks are not applied.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/project/shading.h"

OWN_UNIFORMS(ProjectionUniforms);

#include "raster/source.glsl"

#include "raster/setup.glsl"
#include "raster/write.glsl"

void main() {
    uint queue = of_this_pass(QUEUE_RASTER_JOBS);
    bool working;
    Source source = source_of(ITEMS(RasterJobArray, queue)[group_item(queue, working)]);
    for (uint index = LANE; working && index < source.triangle_count; index += LANES) {
        uvec3 corners = corners_of(source, index);
        Triangle triangle;
        ivec4 bounds = set_up(source, vertex_of(source, corners.x), vertex_of(source, corners.y),
                              vertex_of(source, corners.z), triangle);
        uint first = (source.page_layer >> 1) * PAGE_TEXELS;
        for (int y = bounds.y; y <= bounds.w; y++) {
            for (int x = bounds.x; x <= bounds.z; x++) {
                float depth;
                if (covers(triangle, ivec2(x, y), depth))
                    atomicAdd(OWN.shading.overdraw.at[first + uint(y) * PAGE_SIZE + uint(x)], 1u);
            }
        }
    }
}
