#version 460
// Bins the triangles that raster/clusters.comp queued. Only software drivers have this pass, since they would pay for
// its code on every small triangle too.
#include "common/kernel.glsl"
#include "common/tables.glsl"

#include "raster/source.glsl"

#include "raster/setup.glsl"
#include "raster/write.glsl"

#include "raster/bin.glsl"

void main() {
    uint queue = of_this_pass(QUEUE_LARGE);
    uint index = thread_index();
    if (index >= queue_length(queue))
        return;
    uvec2 from = ITEMS(LargeTriangleArray, queue)[index].source;
    Source source = source_of(ITEMS(RasterJobArray, of_this_pass(QUEUE_RASTER_JOBS))[from.x]);
    uvec3 corners = corners_of(source, from.y);
    bin_triangle(index, source, corners, vertex_of(source, corners.x), vertex_of(source, corners.y),
                 vertex_of(source, corners.z));
}
