// Wald, "On fast Construction of SAH-based Bounding Volume Hierarchies", 2007, a level at a time.
#include "features/error/bvh_build.h"

#include "assets/lod/lanes.h"
#include "base/memory.h"
#include "base/parallel.h"

#define BINS 16
// About this many boxes are worth a thread.
#define TASK_BOXES 8192

_Static_assert(LANES == BVH_WIDTH, "a node has a lane for each child");

// The last lane is 0.
typedef struct {
    Floats low, high;
} Bounds;

// A run of the boxes.
typedef struct {
    Bounds bounds;
    uint32_t first, count;
} Run;

typedef struct {
    PlacedBox *boxes;
    uint32_t leaf_size;
    uint64_t most_in_child; // that the levels below have room for
    Run *runs;              // stb_ds array: one for each node of the level
    Run *children;          // BVH_WIDTH for each of those; an unused one is empty
    size_t runs_in_task;
} Level;

static const Bounds no_bounds = {{INFINITY, INFINITY, INFINITY, 0}, {-INFINITY, -INFINITY, -INFINITY, 0}};

static Bounds bounds_of(const PlacedBox *box) {
    return (Bounds){{box->min[0], box->min[1], box->min[2], 0}, {box->max[0], box->max[1], box->max[2], 0}};
}

static Bounds joined(Bounds a, Bounds b) {
    return (Bounds){floats_min(a.low, b.low), floats_max(a.high, b.high)};
}

static float half_area(Bounds bounds) {
    Floats size = bounds.high - bounds.low;
    return size[0] * size[1] + size[1] * size[2] + size[2] * size[0];
}

static Run run_of(const PlacedBox *boxes, uint32_t first, uint32_t count) {
    Run run = {no_bounds, first, count};
    for (uint32_t i = first; i < first + count; i++)
        run.bounds = joined(run.bounds, bounds_of(&boxes[i]));
    return run;
}

static void cut_in_half(const PlacedBox *boxes, Run *run, Run *rest) {
    uint32_t half = (run->count + 1) / 2;
    *rest = run_of(boxes, run->first + half, run->count - half);
    *run = run_of(boxes, run->first, half);
}

// Sorts boxes into bins by their centres, along each axis.
typedef struct {
    Floats start, scale;
    int count;
    Run bins[3][BINS]; // without `first`
} Binning;

static Ints bins_of(const Binning *binning, Bounds box) {
    return __builtin_convertvector((box.low + box.high - binning->start) * binning->scale, Ints);
}

static void fill_bins(Binning *binning, const PlacedBox *boxes, uint32_t count) {
    Bounds centers = no_bounds;
    for (uint32_t i = 0; i < count; i++) {
        Bounds box = bounds_of(&boxes[i]);
        centers = joined(centers, (Bounds){box.low + box.high, box.low + box.high});
    }
    binning->count = (int)MIN(count, BINS);
    binning->start = centers.low;
    binning->scale = ((float)binning->count - 0.01F) / floats_max(centers.high - centers.low, floats_of(1e-30F));
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < binning->count; i++)
            binning->bins[axis][i] = (Run){no_bounds, 0, 0};
    for (uint32_t i = 0; i < count; i++) {
        Bounds box = bounds_of(&boxes[i]);
        Ints at = bins_of(binning, box);
        for (int axis = 0; axis < 3; axis++) {
            Run *bin = &binning->bins[axis][at[axis]];
            bin->bounds = joined(bin->bounds, box);
            bin->count++;
        }
    }
}

static Run merged(Run a, Run b) {
    return (Run){joined(a.bounds, b.bounds), 0, a.count + b.count};
}

typedef struct {
    Run below, above;
    int axis, bin; // the first above
    float cost;
} Split;

// Its cost is infinite if all centres are the same.
static Split best_split(const Binning *binning) {
    Split best = {.cost = INFINITY};
    for (int axis = 0; axis < 3; axis++) {
        const Run *bins = binning->bins[axis];
        Run above[BINS], below = bins[0];
        above[binning->count - 1] = bins[binning->count - 1];
        for (int i = binning->count - 2; i > 0; i--)
            above[i] = merged(above[i + 1], bins[i]);
        for (int i = 1; i < binning->count && above[i].count; below = merged(below, bins[i++])) {
            float cost =
                half_area(below.bounds) * (float)below.count + half_area(above[i].bounds) * (float)above[i].count;
            if (cost < best.cost)
                best = (Split){below, above[i], axis, i, cost};
        }
    }
    return best;
}

static void cut_by_area(PlacedBox *boxes, Run *run, Run *rest) {
    Binning binning;
    PlacedBox *own = boxes + run->first;
    fill_bins(&binning, own, run->count);
    Split split = best_split(&binning);
    if (split.cost == INFINITY) {
        cut_in_half(boxes, run, rest);
        return;
    }
    for (uint32_t i = 0, below = 0; i < run->count; i++) {
        PlacedBox box = own[i];
        own[i] = own[below];
        own[below] = box;
        below += bins_of(&binning, bounds_of(&box))[split.axis] < split.bin;
    }
    *rest = (Run){split.above.bounds, run->first + split.below.count, split.above.count};
    *run = (Run){split.below.bounds, run->first, split.below.count};
}

// Cuts the largest child until there are four. Equal parts are the last resort of a tree that would be too deep.
static void find_children(const Level *level, Run run, Run children[BVH_WIDTH]) {
    bool evenly = run.count > level->most_in_child;
    children[0] = run;
    for (uint32_t count = 1; count < BVH_WIDTH; count++) {
        Run *largest = NULL;
        for (Run *child = children; child < children + count; child++)
            if (child->count > level->leaf_size &&
                (!largest ||
                 (evenly ? child->count > largest->count : half_area(child->bounds) > half_area(largest->bounds))))
                largest = child;
        if (!largest)
            return;
        if (evenly) {
            partition_boxes(level->boxes + largest->first, largest->count, (largest->count + 1) / 2);
            cut_in_half(level->boxes, largest, &children[count]);
        } else {
            cut_by_area(level->boxes, largest, &children[count]);
        }
    }
}

static void run_task(void *context, size_t task) {
    const Level *level = context;
    size_t end = MIN((task + 1) * level->runs_in_task, arrlenu(level->runs));
    for (size_t i = task * level->runs_in_task; i < end; i++)
        find_children(level, level->runs[i], &level->children[i * BVH_WIDTH]);
}

static void set_boxes(BvhNode *node, const Bounds boxes[BVH_WIDTH]) {
    for (int axis = 0; axis < 3; axis++) {
        node->low[axis] = (vec4){boxes[0].low[axis], boxes[1].low[axis], boxes[2].low[axis], boxes[3].low[axis]};
        node->high[axis] = (vec4){boxes[0].high[axis], boxes[1].high[axis], boxes[2].high[axis], boxes[3].high[axis]};
    }
}

// Appends the level's nodes, and replaces its runs with the next level's.
static void add_nodes(Bvh *bvh, Level *level) {
    size_t count = arrlenu(level->runs), next_level = arrlenu(bvh->nodes) + count;
    BvhNode *nodes = arraddnptr(bvh->nodes, count);
    arrclear(level->runs);
    for (size_t i = 0; i < count; i++) {
        const Run *children = &level->children[i * BVH_WIDTH];
        Bounds boxes[BVH_WIDTH];
        for (uint32_t n = 0; n < BVH_WIDTH; n++) {
            Run child = children[n];
            boxes[n] = child.count ? child.bounds : children->bounds;
            nodes[i].children[n] =
                child.count ? CHILD_LEAF | (child.count - 1) << CHILD_MORE_SHIFT | child.first : NONE;
            if (child.count <= level->leaf_size)
                continue;
            nodes[i].children[n] = (uint32_t)(next_level + arrlenu(level->runs));
            arrput(level->runs, child);
        }
        set_boxes(&nodes[i], boxes);
    }
    bvh->level_starts[++bvh->depth] = (uint32_t)next_level;
}

void bvh_build(Bvh *bvh, PlacedBox *boxes, uint32_t count, uint32_t leaf_size) {
    arrclear(bvh->nodes);
    bvh->depth = 0;
    Level level = {.boxes = boxes, .leaf_size = leaf_size};
    arrput(level.runs, count ? run_of(boxes, 0, count) : (Run){0});
    while (arrlenu(level.runs)) {
        size_t runs = arrlenu(level.runs), boxes_left = 1;
        for (size_t i = 0; i < runs; i++)
            boxes_left += level.runs[i].count;
        level.most_in_child = (uint64_t)leaf_size << 2 * (MAX_BVH_DEPTH - 1 - bvh->depth);
        level.children = NEW_ARRAY(Run, runs * BVH_WIDTH);
        level.runs_in_task = runs * TASK_BOXES / boxes_left + 1;
        parallel_for((runs + level.runs_in_task - 1) / level.runs_in_task, run_task, &level);
        add_nodes(bvh, &level);
        free(level.children);
    }
    arrfree(level.runs);
}

float bvh_refit(Bvh *bvh, const PlacedBox *boxes) {
    if (bvh->nodes->children[0] == NONE)
        return 0;
    float area = 0;
    Bounds *of_nodes = reallocate(NULL, arrlenu(bvh->nodes) * sizeof *of_nodes);
    for (size_t i = arrlenu(bvh->nodes); i-- > 0;) {
        Bounds children[BVH_WIDTH];
        of_nodes[i] = no_bounds;
        for (uint32_t n = 0; n < BVH_WIDTH; n++) {
            uint32_t child = bvh->nodes[i].children[n];
            children[n] = child == NONE        ? children[0]
                          : child & CHILD_LEAF ? bounds_of(&boxes[child & CHILD_INDEX])
                                               : of_nodes[child];
            of_nodes[i] = joined(of_nodes[i], children[n]);
        }
        set_boxes(&bvh->nodes[i], children);
        area += half_area(of_nodes[i]);
    }
    free(of_nodes);
    return area;
}

void bvh_free(Bvh *bvh) {
    arrfree(bvh->nodes);
}
