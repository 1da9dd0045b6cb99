#include "import/voxels.h"

#include <Recast.h>
#include <RecastAlloc.h>
#include <cmath>
#include <initializer_list>

extern "C" {
#include "base/memory.h"
}

static_assert(MAX_VOXEL_LAYERS == RC_SPAN_MAX_HEIGHT);

struct Voxels {
    VoxelLayout layout;
    int step_layers;
    rcContext context{false};
    rcHeightfield solid, undersides;
};

namespace {

constexpr int MAX_SPANS = (1 << 24) - 1; // rcCompactCell.index

// With an allocator that cannot fail, neither can any of the calls below.
void *allocate(size_t bytes, rcAllocHint /*hint*/) {
    return reallocate(nullptr, bytes + 1);
}

// Whether the lowest surface above the layer is no underside.
bool is_enclosed(const Voxels &voxels, size_t column, unsigned layer) {
    const rcSpan *above = voxels.solid.spans[column], *underside = voxels.undersides.spans[column];
    while (above && above->smin < layer)
        above = above->next;
    while (above && underside && underside->smax <= above->smin)
        underside = underside->next;
    return above && !(underside && underside->smin < above->smax);
}

uint32_t neighbour_of(const rcCompactHeightfield &open, int x, int z, const rcCompactSpan &span, int direction) {
    if (rcGetCon(span, direction) == RC_NOT_CONNECTED)
        return NO_CELL;
    const rcCompactCell &column =
        open.cells[x + rcGetDirOffsetX(direction) + (z + rcGetDirOffsetY(direction)) * open.width];
    return column.index + static_cast<uint32_t>(rcGetCon(span, direction));
}

// `numbers` gives each span's cell.
void copy_column(const Voxels &voxels, const rcCompactHeightfield &open, int x, int z, const uint32_t *numbers,
                 FloorCell *cells) {
    size_t column = static_cast<size_t>(z) * open.width + x;
    for (uint32_t i = open.cells[column].index, end = i + open.cells[column].count; i < end; i++) {
        if (numbers[i] == NO_CELL)
            continue;
        const rcCompactSpan &span = open.spans[i];
        FloorCell &cell = cells[numbers[i]];
        for (int direction = 0; direction < 4; direction++) {
            uint32_t other = neighbour_of(open, x, z, span, direction);
            cell.neighbours[direction] = other == NO_CELL ? NO_CELL : numbers[other];
        }
        cell.x = static_cast<uint16_t>(x);
        cell.z = static_cast<uint16_t>(z);
        cell.height = static_cast<float>(span.y) * open.ch;
        cell.headroom = static_cast<float>(span.h) * open.ch;
        cell.clearance = static_cast<float>(open.dist[i]) * open.cs / 2;
        cell.is_enclosed = is_enclosed(voxels, column, span.y);
    }
}

FloorCell *copy_cells(const Voxels &voxels, const rcCompactHeightfield &open, uint32_t *count) {
    uint32_t *numbers = NEW_ARRAY(uint32_t, open.spanCount);
    for (int i = 0; i < open.spanCount; i++)
        numbers[i] = open.areas[i] == RC_NULL_AREA ? NO_CELL : (*count)++;
    FloorCell *cells = *count > 0 ? NEW_ARRAY(FloorCell, *count) : nullptr;
    for (int z = 0; cells && z < open.height; z++)
        for (int x = 0; x < open.width; x++)
            copy_column(voxels, open, x, z, numbers, cells);
    free(numbers);
    return cells;
}

} // namespace

Voxels *voxels_create(VoxelLayout layout) {
    rcAllocSetCustom(allocate, free);
    auto *voxels = new Voxels;
    voxels->layout = layout;
    voxels->step_layers = static_cast<int>(std::lround(layout.step_height / layout.layer_height));
    const float min[3] = {0, 0, 0};
    const float max[3] = {static_cast<float>(layout.columns[0]) * layout.cell_width,
                          MAX_VOXEL_LAYERS * layout.layer_height,
                          static_cast<float>(layout.columns[1]) * layout.cell_width};
    for (rcHeightfield *field : {&voxels->solid, &voxels->undersides})
        rcCreateHeightfield(&voxels->context, *field, layout.columns[0], layout.columns[1], min, max, layout.cell_width,
                            layout.layer_height);
    return voxels;
}

void voxels_add_triangle(Voxels *voxels, const float corners[9], bool is_floor, bool faces_down) {
    rcRasterizeTriangle(&voxels->context, corners, corners + 3, corners + 6, is_floor ? RC_WALKABLE_AREA : RC_NULL_AREA,
                        voxels->solid, voxels->step_layers);
    if (faces_down)
        rcRasterizeTriangle(&voxels->context, corners, corners + 3, corners + 6, RC_NULL_AREA, voxels->undersides);
}

FloorCell *voxels_into_floor(Voxels *voxels, uint32_t *count) {
    rcContext *context = &voxels->context;
    const VoxelLayout &layout = voxels->layout;
    int height = static_cast<int>(std::lround(layout.body_height / layout.layer_height));
    int radius = static_cast<int>(std::ceil(layout.body_radius / layout.cell_width));
    rcFilterLowHangingWalkableObstacles(context, voxels->step_layers, voxels->solid);
    rcFilterLedgeSpans(context, height, voxels->step_layers, voxels->solid);
    rcFilterWalkableLowHeightSpans(context, height, voxels->solid);
    rcCompactHeightfield open;
    *count = 0;
    bool ok = rcGetHeightFieldSpanCount(context, voxels->solid) <= MAX_SPANS &&
              rcBuildCompactHeightfield(context, height, voxels->step_layers, voxels->solid, open) &&
              rcErodeWalkableArea(context, radius, open) && rcBuildDistanceField(context, open);
    FloorCell *cells = ok ? copy_cells(*voxels, open, count) : nullptr;
    delete voxels;
    return cells;
}
