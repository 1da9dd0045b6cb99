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
    Ranges tables; // outlives the frame, in words
    uint64_t generations;
    Map *maps;
    MapOwner *owners;
    uint32_t *moves;  // by the previous frame's index
    uint32_t *cached; // maps whose pages can be invalidated
    TableJob *table_clears, *table_moves;
} MapList;

typedef struct {
    uint32_t count, first_mip, mip_end, storage_halves;
} MapShape;

// Zeroed, it has no maps.
typedef struct {
    MapShape shape;
    Range storage;
    Map *maps;
    uint64_t *generations;
    uint32_t first_map; // in the latest list
    uint32_t seen_tick, refreshed_tick;
    bool was_uncached, had_moved;
} MapSet;

void map_list_start_frame(MapList *list);
void map_list_free(MapList *list);

// Gives the set empty storage of this shape, unless it has the shape already. Returns whether it did.
bool map_set_reshape(MapSet *set, MapList *list, MapShape shape);
void map_set_release(MapSet *set, MapList *list);

// What becomes of a map's pages. New storage has none; a guide is kept for occlusion culling.
typedef enum { PAGES_NONE, PAGES_KEPT, PAGES_DROPPED, PAGES_DROPPED_AS_GUIDE } PageFate;

// Appends the set's map `index`, which becomes `map`. Call for each in turn.
void map_set_emit(MapSet *set, MapList *list, uint32_t index, Map map, PageFate fate, MapOwner owner);
