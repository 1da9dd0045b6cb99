// The maps that one light keeps from frame to frame: a local light's faces, or a sun's levels for one view.
#pragma once

#include "base/ranges.h"
#include "common/pages.h"
#include "scene/scene.h"

#include <stddef.h>

// Which of a light's maps a frame's Map is.
typedef struct {
    uint32_t light;      // index in Scene.lights
    uint32_t part;       // a sun's view, or a cube face
    uint64_t generation; // unique to the map, and new whenever its pages are dropped
} MapOwner;

// One frame's maps, in address order, as they are collected. The arrays are stb_ds's.
typedef struct {
    Ranges tables;                // outlives the frame, in words
    uint64_t generations;         // how many were given out
    uint64_t earlier_generations; // before this frame
    Map *maps;
    MapOwner *owners;
    uint32_t *moves;  // for each map of the previous frame: its index now, or NONE if its pages are dropped
    uint32_t *cached; // maps whose pages can be invalidated
    TableJob *table_clears, *table_moves;
} MapList;

// A set's number of maps, and what the size of each one's table storage depends on.
typedef struct {
    uint32_t count, first_mip, mip_end, storage_halves;
} MapShape;

// Map.storage_halves: a mip view's storage, in halves of its page table. common/pages.h has the layout.
static inline uint32_t storage_halves_for(bool sun, bool receiver_masks) {
    enum { TABLE = 2, BITS_AND_PYRAMID = 1, MASKS = 4 };
    return TABLE + BITS_AND_PYRAMID + (receiver_masks ? MASKS : 0) + (sun ? TABLE : 0);
}

// How a light stood when a map was drawn. That is how it stands now, unless a light policy holds the map back.
typedef struct {
    Light light;                  // only its type, position, direction, range and cone count
    uint32_t waited;              // frames in view that have shown the map behind its light
    bool was_uncached, had_moved; // in its last frame in view
} MapPose;

// Zeroed, it has no maps.
typedef struct {
    MapShape shape;
    Range storage;
    Map *maps; // as last emitted; this and the next two are owned, and `shape.count` long
    uint64_t *generations;
    MapPose *poses;          // a local light's faces all have the first, or there would be gaps between them
    uint32_t first_map;      // in the latest list
    uint32_t seen_tick;      // when it was last in view
    uint32_t refreshed_tick; // when a distant light was last redrawn
} MapSet;

void map_list_start_frame(MapList *list);
void map_list_free(MapList *list);

// Gives the set empty storage of this shape, unless it has the shape already. Returns whether it did.
bool map_set_reshape(MapSet *set, MapList *list, MapShape shape);
void map_set_release(MapSet *set, MapList *list);

// What becomes of a map's pages. New storage has none. As a guide they are dropped, but their old page table is kept
// for one frame, so that occlusion culling can guess from their HZBs.
typedef enum { PAGES_NONE, PAGES_KEPT, PAGES_DROPPED, PAGES_DROPPED_AS_GUIDE } PageFate;

// Appends the set's map `index`, which becomes `map`. Call for each in turn.
void map_set_emit(MapSet *set, MapList *list, uint32_t index, Map map, PageFate fate, MapOwner owner);
