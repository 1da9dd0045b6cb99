// The queues that carry work from one pass to the next, and their items.
#ifndef COMMON_WORK_H
#define COMMON_WORK_H

#include "common/pages.h"

// Drawing takes up to three rounds, with HZBs built between them (5.6). Non-Nanite casters have the last to themselves
// only where Nanite casters may hide them, and are otherwise drawn in the first.
#define ROUND_MAIN 0u
#define ROUND_POST 1u
#define ROUND_NON_NANITE 2u
#define ROUND_COUNT 3u

// Each queue, and the type of its items.
#define QUEUE_INVALIDATIONS 0u      // InvalidationJob
#define QUEUE_WIDE_INVALIDATIONS 1u // InvalidationJob
#define QUEUE_REQUESTED_VIEWS 2u    // mip view
#define QUEUE_REQUESTS 3u           // RequestedPage
#define QUEUE_CLEARS 4u             // page layer << 1 | seed
#define QUEUE_FINISHED_PAGES 5u     // slot
#define QUEUE_OCCLUDER_PAGES 6u     // slot
#define QUEUE_CHUNKS 7u             // ChunkJob
#define QUEUE_DRAWS 8u              // Draw
#define QUEUE_NODES 9u              // (draw, node)
#define QUEUE_VISIBLE 10u           // VisibleCluster
#define QUEUE_WIDE_CLUSTERS 11u     // Candidate
#define QUEUE_CANDIDATES 12u        // Candidate
// Each later round has its own of these, QUEUES_PER_ROUND further on.
#define QUEUE_RASTER_JOBS 13u     // RasterJob
#define QUEUE_LARGE 14u           // LargeTriangle, on a software driver
#define QUEUE_MASKED 15u          // MaskedJob
#define QUEUE_TILES 16u           // page layer * PAGE_TILES + tile
#define QUEUE_SPANS 17u           // SpanJob
#define QUEUE_ONE_SIDED_DRAWS 18u // HardwareDraw
#define QUEUE_TWO_SIDED_DRAWS 19u // HardwareDraw
#define QUEUES_PER_ROUND 7u
#define CORE_QUEUES (QUEUE_RASTER_JOBS + ROUND_COUNT * QUEUES_PER_ROUND)
#define QUEUE_COUNT (CORE_QUEUES + 3u) // the rest are for features

// A queue's consumer is dispatched in rows of groups, and Vulkan promises this many along each axis.
#define MAX_GROUPS 65535u
// Threads in a group of the passes that take a thread for each item.
#define ITEM_THREADS 64u
// One thread walks a rectangle of up to this many pages. A larger one is *wide*, and a group walks it.
#define NARROW_PAGES 4

#define TILE_SHIFT (PAGE_SHIFT - 2) // a page is 4x4 tiles
#define TILE_SIZE (1u << TILE_SHIFT)
#define PAGE_TILES 16u
#define BIN_TRIANGLES 64u

#define COUNTER_SUMS 1024u
// A busy pass counts into this many copies of its counters, to keep its atomics apart.
#define COUNTER_COPIES 8u

// One target's state in one frame. It starts as zeros, and the host reads it back.
SHARED_STRUCT(Control) {
    // First, for queue_grow(), and padded to whole quads. One may pass its capacity, which halts the device.
    uint queue_counts[(QUEUE_COUNT + 3u) / 4u * 4u];
    uint halted_step; // in which that happened
    // 1 + the configuration that does this one's marking, or its drawing; 0 if it does its own.
    uint marked_by;
    uint drawn_by;
    uint padding[3];
    uvec2 depth_hash;
    uint list_lengths[LIST_COUNT];
    uvec4 hardware_draws[2];      // VkDrawIndirectCommands: one-sided and two-sided
    uvec2 counters[COUNTER_SUMS]; // each pass that counts has a bank of these
};

#define INSTANCE_BEFORE 0x80000000u // with an instance handle: what it held before this frame's changes

// Here and below, rectangles of texels are inclusive, within the window, and packed by pack_rect().
SHARED_STRUCT(InvalidationJob) {
    uvec2 rect;
    float nearest;
    uint dirty;
    uint table;
    uint wrap; // as in Draw
    uint mip;
    uint instance;
};

#define CHUNK_COUNTS_ONLY 0x1u    // the job's own mip view is one of its `empty_mips`
#define CHUNK_COUNTS_FRUSTUM 0x2u // it counts the frustum test for the whole map

SHARED_STRUCT(ChunkJob) {
    uint chunk;
    uint mip_view;
    uint empty_mips; // of the same map, which only need counting
    uint flags;
};

// The low bits are the WANTS_ flag that a page needs.
#define DRAW_PERSPECTIVE 0x10u
#define DRAW_SUN 0x20u
#define DRAW_MIRRORED 0x40u
#define DRAW_DYNAMIC 0x80u
// The 3 bits at INSTANCE_SURFACE_SHIFT are the instance's.
#define DRAW_RESIDENT_LOD_SHIFT 11u // 5 bits
#define DRAW_NANITE 0x10000u
#define DRAW_POSED 0x20000u
#define DRAW_DIRTY_SHIFT 20u // 12 bits

// An instance on one mip view.
SHARED_STRUCT(Draw) {
    vec4 rows[3]; // from the mesh to view space, in the mip's texels
    vec2 corner;  // of the window, in view space
    vec2 size;
    vec3 growth; // of bounds, for wind
    uint flags;
    vec3 sway; // at the top of the mesh
    uint pose;
    vec2 bend;
    float lod_scale; // from an error in the mesh's units to allowed errors, at z = 1
    float z_scale;   // from a length in the mesh's units to z
    uvec2 rect;
    float nearest;
    float farthest; // the depth at the light's range
    uint table;     // a camera's first slot
    uint wrap;      // the window's place in the table, as x | y << 8; a camera's pages in a row
    uint mip_view;
    uint instance;
};

#define VISIBLE_WANTED 0x1u // some page wants it
#define VISIBLE_MAIN 0x2u   // the main or the non-Nanite round drew it
#define VISIBLE_POST 0x4u
#define VISIBLE_LARGE 0x8u
#define VISIBLE_PAGES_SHIFT 8u // for the hardware rasterizer: a bit for each page of `window`, in those two cases
#define VISIBLE_FIRST_FREE_BIT 16u

// A cluster of a draw, whose node passed culling. With a `cluster` of NONE it is a visible instance: the draw's whole
// box, which sets dirty flags and is counted, but draws nothing.
SHARED_STRUCT(VisibleCluster) {
    uint draw;
    uint cluster;
    uint result;
    uint window; // for the hardware rasterizer: the rectangle of pages, if it is narrow, or NONE
};

// Above the dirty flags in Candidate.dirty: the round that decides on it, and what became of it there.
#define CANDIDATE_ROUND_SHIFT 12u
#define CANDIDATE_ROUND 0x3000u
#define CANDIDATE_FATE 0xc000u
#define CANDIDATE_HIDDEN 0x4000u
#define CANDIDATE_DRAWN 0x8000u   // kept only with VARIANT_FATES, as is the next
#define CANDIDATE_WATCHED 0xc000u // it set its page's dirty flags without being drawn
#define CANDIDATE_PAGE_SHIFT 16u

// A visible cluster on a page that wants it. In QUEUE_WIDE_CLUSTERS, `slot` is instead the rectangle of pages to walk.
SHARED_STRUCT(Candidate) {
    uint visible;
    uint draw;
    uint cluster;
    uint dirty;
    uvec2 rect; // what receiver masks and the HZB are tested against
    float nearest;
    uint slot;
};

// A cluster to rasterize into one page.
SHARED_STRUCT(RasterJob) {
    uint draw;
    uint cluster;
    uint page_layer;
    uint page; // x | y << 8
};

// A cluster for the hardware rasterizer.
SHARED_STRUCT(HardwareDraw) {
    uint visible;
    uint page; // x | y << 8, or NONE for the visible cluster's whole window
};

// Sample (x, y) of the page is covered where a.x * x + a.y * y + a.z >= 0 for all three edges.
SHARED_STRUCT(Triangle) {
    ivec3 edges[3];
    vec3 plane; // the depth is z + y * plane.y + x * plane.x
    vec2 depth_range;
    uint payload; // a camera sample's surface and normal
    uint page_layer;
};

SHARED_STRUCT(LargeTriangle) {
    Triangle setup;
    uvec2 source; // raster job and triangle
    uvec2 padding;
};

SHARED_STRUCT(SpanJob) {
    Triangle triangle;
    uint rect; // of samples, a byte for each bound
    uint mask; // in a MaskedJob, an AlphaMask in the geometry
    uvec2 padding;
};

SHARED_STRUCT(MaskedJob) {
    SpanJob part;
    vec3 weights[3]; // of the vertices at sample (x, y): [0] * x + [1] * y + [2], divided by their sum
    vec3 uvs[3];     // the first vertex's u, v and alpha, and the others' differences from them
    uvec2 padding;
};

SHARED_ARRAY(SpanJobArray, SpanJob, 16);
SHARED_ARRAY(MaskedJobArray, MaskedJob, 16);
SHARED_ARRAY(ControlArray, Control, 16);
SHARED_ARRAY(InvalidationJobArray, InvalidationJob, 16);
SHARED_ARRAY(ChunkJobArray, ChunkJob, 16);
SHARED_ARRAY(DrawArray, Draw, 16);
SHARED_ARRAY(VisibleClusterArray, VisibleCluster, 16);
SHARED_ARRAY(CandidateArray, Candidate, 16);
SHARED_ARRAY(RasterJobArray, RasterJob, 16);
SHARED_ARRAY(HardwareDrawArray, HardwareDraw, 8);
SHARED_ARRAY(LargeTriangleArray, LargeTriangle, 16);

#endif
