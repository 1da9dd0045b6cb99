#include "assets/lod/partition.h"

#include "base/parallel.h"

// Keys 0 to 2 are the axes. The last parts large boxes from small ones, which they would otherwise inflate.
enum { KEY_SIZE = 3, KEY_COUNT = 4 };
// Up to this many boxes every key is tried. Above it the longest axis is as good, and the halves get threads.
enum { SMALL_COUNT = 4096 };

typedef struct {
    PlacedBox *boxes;
    size_t count, run;
} Part;

PlacedBox placed_box(Box box, uint32_t id) {
    return (PlacedBox){{(float)box.min.x, (float)box.min.y, (float)box.min.z},
                       {(float)box.max.x, (float)box.max.y, (float)box.max.z},
                       id};
}

static float key_of(const PlacedBox *box, int key) {
    if (key < KEY_SIZE)
        return box->min[key] + box->max[key];
    return (box->max[0] - box->min[0]) + (box->max[1] - box->min[1]) + (box->max[2] - box->min[2]);
}

// Hoare's selection: no box before `split` has a greater key than one from there on.
static void select_by_key(PlacedBox *boxes, size_t count, size_t split, int key) {
    ptrdiff_t low = 0;
    ptrdiff_t high = (ptrdiff_t)count - 1;
    for (uint64_t random = count; low < high;) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        float pivot = key_of(&boxes[low + (ptrdiff_t)((random >> 32) * (uint64_t)(high - low) >> 32)], key);
        ptrdiff_t i = low;
        ptrdiff_t j = high;
        while (i <= j) {
            while (key_of(&boxes[i], key) < pivot)
                i++;
            while (key_of(&boxes[j], key) > pivot)
                j--;
            if (i <= j) {
                PlacedBox swapped = boxes[i];
                boxes[i++] = boxes[j];
                boxes[j--] = swapped;
            }
        }
        high = i > (ptrdiff_t)split ? j : high;
        low = j < (ptrdiff_t)split ? i : low;
    }
}

static void measure(const PlacedBox *boxes, size_t count, double size[3]) {
    PlacedBox all = boxes[0];
    for (size_t i = 1; i < count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            all.min[axis] = MIN(all.min[axis], boxes[i].min[axis]);
            all.max[axis] = MAX(all.max[axis], boxes[i].max[axis]);
        }
    }
    for (int axis = 0; axis < 3; axis++)
        size[axis] = (double)all.max[axis] - all.min[axis];
}

// The squared diagonal, unlike the area, also tells a strip from a square.
static double spread(const PlacedBox *boxes, size_t count) {
    double size[3];
    measure(boxes, count, size);
    return (size[0] * size[0] + size[1] * size[1] + size[2] * size[2]) * (double)count;
}

static int longest_axis(const Part *part) {
    double size[3];
    measure(part->boxes, part->count, size);
    int axis = size[1] > size[0];
    return size[2] > size[axis] ? 2 : axis;
}

static int best_key(const Part *part, size_t split) {
    int best = 0;
    double least = INFINITY;
    for (int key = 0; key < KEY_COUNT; key++) {
        select_by_key(part->boxes, part->count, split, key);
        double cost = spread(part->boxes, split) + spread(part->boxes + split, part->count - split);
        best = cost < least ? key : best;
        least = MIN(least, cost);
    }
    return best;
}

// NOLINTNEXTLINE(misc-no-recursion): each call halves the count.
static void divide(void *parts, size_t index) {
    const Part *part = (const Part *)parts + index;
    if (part->count <= part->run)
        return;
    size_t split = (part->count + part->run - 1) / part->run / 2 * part->run;
    bool small = part->count <= SMALL_COUNT;
    select_by_key(part->boxes, part->count, split, small ? best_key(part, split) : longest_axis(part));
    Part halves[] = {{part->boxes, split, part->run}, {part->boxes + split, part->count - split, part->run}};
    if (small) {
        divide(halves, 0);
        divide(halves, 1);
    } else {
        parallel_for(2, divide, halves);
    }
}

void partition_boxes(PlacedBox *boxes, size_t count, size_t run) {
    divide(&(Part){boxes, count, run}, 0);
}
