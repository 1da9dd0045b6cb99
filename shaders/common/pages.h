// Shadow maps, their virtual pages and the physical pool.
#ifndef COMMON_PAGES_H
#define COMMON_PAGES_H

#include "common/redraw.h"
#include "common/shared.h"

#define PAGE_SHIFT 7      // a page is 128 texels wide
#define MAP_PAGES_SHIFT 7 // and a map 128 pages, at mip 0
#define MAP_SHIFT (PAGE_SHIFT + MAP_PAGES_SHIFT)
#define PAGE_SIZE (1u << PAGE_SHIFT)
#define PAGE_TEXELS (PAGE_SIZE * PAGE_SIZE)
#define PAGE_QUADS (PAGE_TEXELS / 4u) // a quad is four words
#define MAP_PAGES (1u << MAP_PAGES_SHIFT)
#define MAP_SIZE (1u << MAP_SHIFT)
// Down to a single page. One mip of one map is a *mip view*, numbered map * MAP_MIPS + mip.
#define MAP_MIPS (MAP_PAGES_SHIFT + 1u)
#define MASK_CELL_SHIFT (PAGE_SHIFT - 3)    // a page's receiver mask has 8x8 bits
#define MIN_DEPTH (1.0f / 1099511627776.0f) // 0 is left for "nothing drawn"
// A *page layer* is one layer of one physical page, numbered slot * 2 + layer.
#define LAYER_DYNAMIC 0u
#define LAYER_STATIC 1u

// A page's HZB holds the farthest depth of each 8x8 texels, then of each 16x16, and so on up to the whole page.
#define HZB_CELL_SHIFT 3
#define HZB_SIDE_SHIFT (PAGE_SHIFT - HZB_CELL_SHIFT)
#define HZB_SIDE (1u << HZB_SIDE_SHIFT)
#define HZB_CELLS ((4u * HZB_SIDE * HZB_SIDE - 1u) / 3u)
#define HZB_WORDS ((HZB_CELLS + 3u) / 4u * 4u)

// Clipmap level L spans 2^(L + 3) centimetres. These give log2 of its page's and its texel's width.
SHARED_FUNCTION int sun_page_shift(int level) {
    return level + 3 - MAP_PAGES_SHIFT;
}

SHARED_FUNCTION int sun_texel_shift(int level) {
    return sun_page_shift(level) - PAGE_SHIFT;
}

// The cells in the first `height` mips of a square pyramid: (side^2 - top^2) * 4 / 3, whose bits are every other one.
SHARED_FUNCTION uint cells_below(uint side, uint height) {
    uint top = side >> height;
    return ((side * side - top * top) << 2) & (NONE / 3u);
}

#define MAP_SUN 0x1u
#define MAP_PERSPECTIVE 0x2u
#define MAP_MIRRORED 0x4u // front faces have a negative area
#define MAP_IN_VIEW 0x8u
#define MAP_UNCACHED 0x10u
#define MAP_DISTANT 0x20u
#define MAP_REFRESH 0x40u // a distant light's turn
#define MAP_RECEIVER_MASK 0x80u
#define MAP_COARSE 0x100u         // coarse marking asks for pages
#define MAP_COARSE_IS_LAZY 0x200u // coarse-page mode 2
#define MAP_REPROJECT 0x400u      // last frame's depths are a guide, through `to_previous`

// A clipmap level, a spot light or a cube face; or a grid of camera samples, which is drawn in the same way.
// View space is x and y in texels of mip 0, and z. Without perspective z is the depth, which grows towards the viewer.
// With it z is the distance in near-plane distances, which divides x and y, and the depth is 1 / z.
SHARED_STRUCT(Map) {
    vec4 rows[3]; // from world directions to view space; w is the row's length
    ivec3 cell;   // the viewpoint, except for a sun
    uint flags;
    vec3 offset;
    float range; // 0 for no limit
    vec3 cm_per_unit;
    uint first_mip;
    ivec3 sun_axes[3]; // in 1/2^30
    int sun_level;
    int sun_depth_center;
    uint mip_end;
    ivec2 window; // the world-fixed address of the map's first page
    ivec2 previous_window;
    vec2 center; // whole texels from the map's corner to its axis
    vec2 size;
    uint storage; // in the table storage; a camera's first slot
    uint storage_halves;
    uint new_cause;      // the counter that all new pages fall under, or NONE
    uint name;           // a hash of its light, view and face
    ivec2 coarse_page;   // the first of a sun's 2x2
    uint surfaces;       // a camera draws the surfaces whose bit is set
    float lod_scale;     // allowed errors in a texel
    vec4 lens;           // a camera's focal lengths and axis, in samples
    vec4 to_previous[4]; // from (x, y, depth, 1) to the previous frame's, homogeneous
};

// All page tables of a pool are in one buffer, the table storage. With P = table_words(), a mip view has there:
//   P      its page table, which outlives the frame and wraps around as the window pans
//   P / 8  request bits, two a page
//   3P / 8 its flag pyramid, a byte a cell
//   2P     receiver masks, with MAP_RECEIVER_MASK
//   P      for a sun, the page table from before it last moved
// Map.storage_halves is the sum of those, in P / 2. P is the page count, but at least 8x8, so that each part is whole.
#define FIRST_PADDED_MIP (MAP_PAGES_SHIFT - 3u)

SHARED_FUNCTION uint table_words(uint mip) {
    return (MAP_PAGES * MAP_PAGES) >> (2u * (mip < FIRST_PADDED_MIP ? mip : FIRST_PADDED_MIP));
}

SHARED_FUNCTION uint words_before_mip(uint mip) {
    uint full = mip < FIRST_PADDED_MIP ? mip : FIRST_PADDED_MIP;
    return cells_below(MAP_PAGES, full) + (mip - full) * table_words(FIRST_PADDED_MIP);
}

SHARED_FUNCTION uint table_of_mip(uint storage, uint halves, uint mip) {
    return storage + words_before_mip(mip) / 2u * halves;
}

SHARED_FUNCTION uint request_bits_of(uint table, uint mip) {
    return table + table_words(mip);
}

SHARED_FUNCTION uint pyramid_of(uint table, uint mip) {
    return table + table_words(mip) / 8u * 9u;
}

SHARED_FUNCTION uint masks_of(uint table, uint mip) {
    return table + table_words(mip) / 2u * 3u;
}

SHARED_FUNCTION uint previous_table_of_sun(uint table, uint halves) {
    return table + table_words(0u) / 2u * (halves - 2u);
}

// A page table entry is its kind above a slot, or above the tick of an evicted page's last request.
#define ENTRY_KIND 0xc0000000u
#define ENTRY_RESIDENT 0x40000000u
#define ENTRY_EVICTED 0x80000000u
#define ENTRY_EXPIRED 0xc0000000u

// A mip view's stretch of the frame's requests.
SHARED_STRUCT(ViewRequests) {
    uint count;
    uint first;
};

// What a page must have drawn this frame. The flag pyramid holds these and PAGE_MAPPED.
#define WANTS_STATIC 0x1u
#define WANTS_DYNAMIC 0x2u
#define WANTS_DETAIL_SHIFT 2u // the same two, for detail geometry
#define WANTS_ANY 0xfu
#define PAGE_MAPPED 0x10u
#define PAGE_WATCH_ONLY 0x20u // FORCE_CACHED is in effect: dynamic casters set its dirty flags but are not drawn
#define PAGE_STATIC_CLEARED 0x40u
#define PAGE_UNCACHED_VIEW 0x80u
#define PAGE_OUT_OF_VIEW 0x100u
#define PAGE_HZB_GUESS 0x200u // the HZB is from before this frame's redraw; shifted by 1 for the merged HZB
#define PAGE_FRAME_FLAGS 0x7ffu
// These outlive the frame.
#define PAGE_RESIDENT 0x800u
#define PAGE_DETAIL 0x1000u
#define PAGE_DYNAMIC_INITIALIZED 0x2000u // shifted by the layer
#define PAGE_STATIC_INITIALIZED 0x4000u
#define PAGE_HZB_VALID 0x8000u // shifted by 1 for the merged HZB
#define PAGE_FORCE_CACHED 0x20000u
#define PAGE_DYNAMIC_STALE 0x40000u   // as a coarse page in mode 2, it passed over an invalidation of its dynamic layer
#define PAGE_DYNAMIC_SKIPPED 0x80000u // nothing could see its dynamic layer's last redraw, so it holds no depths

// The dirty flags that drawing sets, and their causes. The next frame folds them into `flags` and `pending`.
#define DIRTY_DYNAMIC 0x1u // shifted by the layer
#define DIRTY_STATIC 0x2u
#define DIRTY_POST_SHIFT 2u // the same two, after the frame's first HZB
#define DIRTY_WPO_ALLOWED 0x10u
#define DIRTY_INVALID_DYNAMIC 0x20u
#define DIRTY_INVALID_STATIC 0x40u
#define DIRTY_LOD_DELTA 0x80u
#define DIRTY_BY_SCENE_UPDATE 0x100u
#define DIRTY_BY_LAYER_CHANGE 0x200u
#define DIRTY_BY_DEFORMATION 0x400u
#define DIRTY_BY_WPO 0x800u
#define DIRTY_PENDING 0xfe0u // those that wait in `pending` until the page is next requested
#define DIRTY_ALL 0xfffu

SHARED_STRUCT(PhysicalPage) {
    uint flags;
    uint dirty;
    uvec2 mask; // 8x8 bits, row by row
    uint pending;
    uint last_tick; // of its last request
    uint order;     // among that frame's requests
    uint rank;      // lower is evicted sooner
    uint mip_view;
    uint entry;          // its place in the page tables
    ivec2 address;       // world-fixed
    uint pyramid;        // where it set flags, for clearing them
    uint page;           // within the window, as x | y << 8
    uint priority;       // an invalidation policy's decision: REDRAW_NOW, REDRAW_LATER or a place in the budget
    uint previous_entry; // what its address held before it was allocated
};

SHARED_STRUCT(PageHead) {
    uvec4 head; // PhysicalPage's first four words
    uvec4 rest[3];
};

#define REQUEST_COARSE 0x1u
#define REQUEST_PIXEL 0x2u
#define REQUEST_NEW 0x4u
#define REQUEST_REDRAW_DYNAMIC 0x8u
#define REQUEST_REDRAW_STATIC 0x10u
#define REQUEST_OPTIONAL 0x20u // a static redraw that needs budget
#define REQUEST_DEFERRED 0x40u
#define REQUEST_MAY_WAIT 0x80u   // an invalidation policy lets its redraw depend on the budget
#define REQUEST_POSTPONED 0x100u // and it got none
#define REQUEST_MASKED 0x200u    // a receiver mask redraws its dynamic layer in any case
#define REQUEST_LAZY 0x400u      // only an invalid static layer redraws it
#define REQUEST_FORCED 0x800u    // it is redrawn whether or not anything invalidated it

// What the page then needs (4.8).
#define REQUEST_CLEAR_STATIC 0x1000u
#define REQUEST_START_DYNAMIC 0x2000u // it is cleared, or seeded if the static layer is kept
#define REQUEST_FINISH 0x4000u        // an HZB or a merge, once it is drawn
#define REQUEST_FILL_DYNAMIC 0x8000u  // the start that really happens, which differs after PAGE_DYNAMIC_SKIPPED

// A frame's requests are in address order: by mip view, then y, then x.
SHARED_STRUCT(RequestedPage) {
    uint mip_view;
    uint page;  // within the window, as x | y << 8
    uint flags; // REQUEST_COARSE and REQUEST_PIXEL
    uint padding;
};

// A RequestedPage, and what allocation made of it.
SHARED_STRUCT(Request) {
    uint mip_view;
    uint page; // within the window, as x | y << 8
    uint flags;
    uint slot; // NONE if it overflowed
    uvec2 mask;
    uint cause;    // a counter, or NONE if nothing is redrawn
    uint priority; // lower is served sooner
};

// Each is `pool` slots long. When a frame ends, a slot is in exactly one of the first three.
#define LIST_REQUESTED 0u
#define LIST_LRU 1u
#define LIST_EMPTY 2u
#define LIST_AVAILABLE 3u // what this frame handed out: empty pages, then victims
#define LIST_COUNT 4u

// The state of dynamic resolution. Biases are in 1/256 of a level.
SHARED_STRUCT(Feedback) {
    uvec4 history[2]; // by the tick's parity: requested, pool, bias
    uint bias;
    uint calm_frames;
    float factor; // 2^bias
    uint padding;
};

#define TABLE_JOB_WORDS 4096u
#define TABLE_JOB_ZERO 0u // empties any part of the storage
#define TABLE_JOB_PAN 1u  // zeroes the entries that left the window
#define TABLE_JOB_SAVE 2u // moves the entries to the previous table

SHARED_STRUCT(TableJob) {
    uint kind;
    uint first; // in the table storage
    uint count;
    uint map;
};

#define INVALIDATE_DYNAMIC_ONLY 0x1u
#define INVALIDATE_STATIC_ONLY 0x2u

SHARED_STRUCT(Invalidation) {
    uint handle;
    uint before; // its index in World.before for the old place, or NONE for the new
    uint flags;  // the two above, and a DIRTY_BY_ cause
};

SHARED_ARRAY(MapArray, Map, 16);
SHARED_ARRAY(ViewRequestsArray, ViewRequests, 8);
SHARED_ARRAY(RequestedPageArray, RequestedPage, 16);
SHARED_ARRAY(PageArray, PhysicalPage, 16);
SHARED_ARRAY(PageHeadArray, PageHead, 16);
SHARED_ARRAY(RequestArray, Request, 16);
SHARED_ARRAY(FeedbackArray, Feedback, 16);
SHARED_ARRAY(TableJobArray, TableJob, 16);
SHARED_ARRAY(InvalidationArray, Invalidation, 4);

#endif
