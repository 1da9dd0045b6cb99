#version 460
// Fetches a cluster's vertices, one instance for each item of queue `arguments.index`.
#define LIST_ENTRY 0u // there is only one configuration
#include "common/bindings.glsl"
#include "common/tables.glsl"

#include "raster/hardware.glsl"
#include "raster/source.glsl"

layout(location = 0) flat out uvec4 target; // page table, wrap | mip << 16, window, wanted pages | flags << 4
layout(location = 1) out vec4 varyings;     // a sun's depth, the uv and the vertex alpha
layout(location = 2) flat out uint material;
out float gl_ClipDistance[2];

void main() {
    HardwareDraw job = ITEMS(HardwareDrawArray, arguments.index)[gl_InstanceIndex];
    VisibleCluster visible = ITEMS(VisibleClusterArray, QUEUE_VISIBLE)[job.visible];
    bool whole = job.page == NONE;
    uint window = whole ? visible.window : job.page * 0x10001u;
    Source source = source_of(RasterJob(visible.draw, visible.cluster, 0u, window & 0xffffu));
    Draw draw = source.draw;
    uint triangle = uint(gl_VertexIndex) / 3u;
    uint number = uint(gl_VertexIndex) % 3u;
    // Vertices past the cluster's last triangle fall on one point.
    uint corner = triangle < source.triangle_count
                      ? corners_of(source, triangle)[has(draw.flags, DRAW_MIRRORED) ? 2u - number : number]
                      : 0u;
    vec3 view = view_vertex(draw, vertex_value(source.first_vertex + corner));
    bool perspective = has(draw.flags, DRAW_PERSPECTIVE);
    float w = perspective ? view.z : 1.0;
    vec2 texel = view.xy - source.origin * w;
    ivec4 pages = window_pages(window);
    vec2 room = vec2(pages.zw - pages.xy + 1) * float(PAGE_SIZE) * w - texel;
    gl_Position = vec4(texel * (2.0 / WINDOW_TEXELS) - w, perspective ? 1.0 : 0.5, w);
    gl_ClipDistance[0] = room.x;
    gl_ClipDistance[1] = room.y;

    uint wanted = whole ? (visible.result >> pages_shift()) & WINDOW_BITS : 1u;
    target = uvec4(draw.table, draw.wrap | draw.mip_view % MAP_MIPS << 16, window, wanted | draw.flags << 4);
    material = source.material;
    varyings = vec4(view.z, has(material, MATERIAL_MASKED) ? vertex_value(source.first_uv + corner) : vec3(0.0));
}
