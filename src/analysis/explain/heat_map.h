// The level from above: where the cost of redrawing falls, and where the cameras went. Lengths are in metres.
#pragma once

#include "analysis/explain/rounding.h"
#include "scene/scene.h"
#include "stats/evidence.h"

typedef struct {
    double x, z;
    bool joined; // to the point before it
} PathPoint;

typedef struct HeatCell HeatCell;

enum { HEAT_SHADES = 7, HEAT_SHADE_RATIO = 3 };

// Zeroed, it is empty. The arrays are stb_ds's.
typedef struct {
    HeatCell *found; // a hash map of the cells with any cost
    int doublings;   // of their side
    PathPoint *paths[MAX_VIEWS];
    bool was_active[MAX_VIEWS];
    Amount elsewhere; // off the map, and projection

    // Once it is finished. Rows run along x, and follow each other along z.
    Amount *cells;
    uint32_t columns, rows;
    double x, z, cell_size; // the first cell's low corner, and its side
    uint64_t most;          // picoseconds, in one cell
    PathPoint *path;        // all views', thinned
} HeatMap;

bool page_shows_dynamic_casters(const PageWork *work);
void heat_map_add_point(HeatMap *heat, double x, double z, uint64_t picoseconds);
// Spreads a page's cost over those casters, or without any over all that the light sees in it.
void heat_map_add_page(HeatMap *heat, const MapEvidence *map, const PageWork *work, uint64_t picoseconds);
// Once for each frame, after its pages.
void heat_map_follow_cameras(HeatMap *heat, const Scene *scene);
// Cuts out the part that holds the paths and most of the cost. Its cells and `elsewhere` add up to `total`.
void heat_map_finish(HeatMap *heat, uint64_t total);
void heat_map_free(HeatMap *heat);

// 0 without any cost, and HEAT_SHADES for over a third of the costliest cell's. Each shade has a third of the next.
uint32_t heat_shade(uint64_t amount, uint64_t most);
// The nanoseconds that a cell of this shade has at most.
double heat_shade_limit(const HeatMap *heat, uint32_t shade);
// 0xRRGGBB, by shade.
extern const uint32_t heat_colours[HEAT_SHADES + 1];
#define HEAT_PATH_COLOUR 0x56b4e9u

// Calls `mark` along the path, at least once for each 1 / `steps` of a cell, with positions in cells.
void heat_map_walk_path(const HeatMap *heat, double steps, void (*mark)(void *context, double x, double z),
                        void *context);
