// The queues that carry work from one pass to the next, and their items.
#ifndef COMMON_WORK_H
#define COMMON_WORK_H

#include "common/shared.h"
#ifdef VULKAN
#include "counter_ids.glsl"
#else
#include "stats/counters.h"
#endif

#define QUEUE_INVALIDATIONS 0u      // InvalidationJob
#define QUEUE_WIDE_INVALIDATIONS 1u // InvalidationJob
#define QUEUE_REQUESTED_VIEWS 2u    // level
#define QUEUE_REQUESTS 3u           // Request
#define QUEUE_CLEARS 4u             // surface << 1 | seed
#define QUEUE_FINISHED_PAGES 5u     // slot
#define QUEUE_GROUPS 6u             // GroupJob
#define QUEUE_DRAWS 7u              // Draw
#define QUEUE_NODES 8u              // (draw, node)
#define QUEUE_VISIBLE 9u            // VisibleCluster
#define QUEUE_WIDE_CLUSTERS 10u     // Candidate
#define QUEUE_CANDIDATES 11u        // Candidate
#define QUEUE_OCCLUDER_PAGES 12u    // slot
#define QUEUE_CHANGE_NOTES 13u      // Note
#define QUEUE_DRAW_NOTES 14u        // Note; the late pass has the next queue
// Add QUEUES_PER_PASS to these for the late pass.
#define QUEUE_RASTER_JOBS 16u // RasterJob
#define QUEUE_LARGE 17u       // LargeTriangle
#define QUEUE_MASKED 18u      // (item, triangle)
#define QUEUE_TILES 19u       // surface * PAGE_TILES + tile
#define QUEUE_SPANS 20u       // (large triangle, rectangle of samples)
#define QUEUES_PER_PASS 5u
#define QUEUE_COUNT 26u

// Threads in a group of the passes that take a thread for each item.
#define ITEM_THREADS 64u
// One thread walks a rectangle of up to this many pages, and a group walks a larger one.
#define NARROW_PAGES 4

#define TILE_SIZE 32u
#define TILE_SHIFT 5
#define PAGE_TILES 16u
#define BIN_TRIANGLES 64u

SHARED_STRUCT(Queue) {
    uint groups[3]; // the consumer's indirect dispatch
    uint count;     // may pass the capacity, which halts the device
};

// The host sums the banks. Passes that may run again after a halt have their own, which it can zero, and spread over
// several to keep atomics apart.
#define BANKS_PER_PASS 16u
#define BANK_COUNT 33u

// One target's state in one frame, which the host reads back.
SHARED_STRUCT(Control) {
    Queue queues[QUEUE_COUNT];
    uint list_lengths[4];
    uvec2 depth_hash;
    uvec2 padding;
    uvec2 counters[BANK_COUNT][COUNTER_COUNT];
};

// Rectangles of texels are inclusive, within the window, and packed as (low.x | low.y << 16, high.x | high.y << 16).

SHARED_STRUCT(InvalidationJob) {
    uvec2 rect;
    float nearest;
    uint dirty;
    uint table;
    uint wrap; // as in Draw
    uint mip;
    uint instance;
};

SHARED_STRUCT(GroupJob) {
    uint group;
    uint mip_view;
    uint empty_mips;  // of the same map, which only need counting
    uint counts_only; // 1 if `mip_view` is one of them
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

// An instance on one level.
SHARED_STRUCT(Draw) {
    vec4 rows[3]; // from the mesh to view space, in the level's texels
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
#define VISIBLE_MAIN 0x2u   // shifted by 1 for the late pass
#define VISIBLE_POST 0x4u
#define VISIBLE_LARGE 0x8u

// A cluster of a draw, or with NONE the draw's whole box, which marks pages and is counted but draws nothing.
SHARED_STRUCT(VisibleCluster) {
    uint draw;
    uint cluster;
    uint result;
    uint window; // for the hardware rasterizer: the rectangle of pages, if it is narrow, or NONE
};

#define CANDIDATE_WAITS 0x8000u // for the late pass
#define CANDIDATE_PAGE_SHIFT 16u

// A visit on a page that wants it. In QUEUE_WIDE_CLUSTERS, `slot` is instead the rectangle of pages still to walk.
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
    uint page_layer; // slot * 2 + layer
    uint page;       // x | y << 8
};

// Sample (x, y) of the page is covered where a.x * x + a.y * y + a.z >= 0 for all three edges.
SHARED_STRUCT(Triangle) {
    ivec3 edges[3];
    vec3 plane; // the depth is z + y * plane.y + x * plane.x
    vec2 depth_range;
    uint payload;    // a camera sample's surface and normal
    uint page_layer; // as in RasterJob
};

SHARED_STRUCT(LargeTriangle) {
    Triangle setup;
    uvec2 source; // item and triangle
    uvec2 padding;
};

SHARED_ARRAY(ControlArray, Control, 16);
SHARED_ARRAY(InvalidationJobArray, InvalidationJob, 16);
SHARED_ARRAY(GroupJobArray, GroupJob, 16);
SHARED_ARRAY(DrawArray, Draw, 16);
SHARED_ARRAY(VisibleClusterArray, VisibleCluster, 16);
SHARED_ARRAY(CandidateArray, Candidate, 16);
SHARED_ARRAY(RasterJobArray, RasterJob, 16);
SHARED_ARRAY(LargeTriangleArray, LargeTriangle, 16);

#endif
