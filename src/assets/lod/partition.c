#include "assets/lod/partition.h"

#include "base/memory.h"
#include "base/parallel.h"

// Keys 0 to 2 are the axes. The last parts large boxes from small ones, which they would otherwise inflate.
enum { KEY_SIZE = 3, KEY_COUNT = 4 };
// Up to this many boxes every key is tried, on a sample. Above it the longest axis is as good, and the halves get
// threads.
enum { SMALL_COUNT = 4096, SAMPLE_COUNT = 64 };
// Up to this many, trying keys costs more than it gives.
enum { TINY_COUNT = 64 };

// `spare` and `ranks` are room for as many.
typedef struct {
    PlacedBox *boxes, *spare;
    uint64_t *ranks;
    size_t count, run;
} Part;

PlacedBox placed_box(Box box, uint32_t id) {
    return (PlacedBox){{(float)box.min.x, (float)box.min.y, (float)box.min.z},
                       {(float)box.max.x, (float)box.max.y, (float)box.max.z},
                       id};
}

// Orders boxes by the key, and equal ones by their index.
static uint64_t rank_of(const PlacedBox *boxes, size_t index, int key) {
    const PlacedBox *box = &boxes[index];
    float value = key < KEY_SIZE
                      ? box->min[key] + box->max[key]
                      : (box->max[0] - box->min[0]) + (box->max[1] - box->min[1]) + (box->max[2] - box->min[2]);
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (uint64_t)(bits ^ (bits >> 31 ? ~0U : 1U << 31)) << 32 | index;
}

// Hoare's selection, with Lomuto's loop, which needs no branch: those before `split` become the least.
static void select_ranks(uint64_t *ranks, size_t count, size_t split) {
    for (uint64_t random = count; split > 0 && split < count;) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        size_t place = (random >> 32) * count >> 32;
        uint64_t pivot = ranks[place];
        ranks[place] = ranks[count - 1];
        size_t below = 0;
        for (size_t i = 0; i + 1 < count; i++) {
            uint64_t rank = ranks[i];
            ranks[i] = ranks[below];
            ranks[below] = rank;
            below += rank < pivot;
        }
        ranks[count - 1] = ranks[below];
        ranks[below] = pivot;
        size_t skipped = below < split ? below + 1 : 0;
        count = below < split ? count - skipped : below;
        ranks += skipped;
        split -= skipped;
    }
}

static void enclose(PlacedBox *all, const PlacedBox *box) {
    for (int axis = 0; axis < 3; axis++) {
        all->min[axis] = MIN(all->min[axis], box->min[axis]);
        all->max[axis] = MAX(all->max[axis], box->max[axis]);
    }
}

// The squared diagonal, unlike the area, also tells a strip from a square.
static double spread(const PlacedBox *boxes, const uint64_t *ranks, size_t count) {
    PlacedBox all = boxes[(uint32_t)ranks[0]];
    for (size_t i = 1; i < count; i++)
        enclose(&all, &boxes[(uint32_t)ranks[i]]);
    double sum = 0;
    for (int axis = 0; axis < 3; axis++)
        sum += ((double)all.max[axis] - all.min[axis]) * ((double)all.max[axis] - all.min[axis]);
    return sum * (double)count;
}

// Of the centres, as long boxes side by side are parted across their length.
static int longest_axis(const Part *part) {
    PlacedBox all = placed_box(BOX_EMPTY, 0);
    size_t step = 1 + part->count / SMALL_COUNT;
    for (size_t i = 0; i < part->count; i += step) {
        const PlacedBox *box = &part->boxes[i];
        for (int axis = 0; axis < 3; axis++) {
            float center = box->min[axis] + box->max[axis];
            all.min[axis] = MIN(all.min[axis], center);
            all.max[axis] = MAX(all.max[axis], center);
        }
    }
    int axis = all.max[1] - all.min[1] > all.max[0] - all.min[0];
    return all.max[2] - all.min[2] > all.max[axis] - all.min[axis] ? 2 : axis;
}

static int best_key(const Part *part, size_t split) {
    size_t sample_split = MAX(split * SAMPLE_COUNT / part->count, 1);
    int best = 0;
    double least = INFINITY;
    for (int key = 0; key < KEY_COUNT; key++) {
        uint64_t ranks[SAMPLE_COUNT];
        // Multiples of the golden section, which no pattern in the mesh keeps step with.
        for (uint32_t i = 0; i < SAMPLE_COUNT; i++)
            ranks[i] = rank_of(part->boxes, (uint64_t)(i * 0x9e3779b9U) * part->count >> 32, key);
        select_ranks(ranks, SAMPLE_COUNT, sample_split);
        double cost = spread(part->boxes, ranks, sample_split) +
                      spread(part->boxes, ranks + sample_split, SAMPLE_COUNT - sample_split);
        best = cost < least ? key : best;
        least = MIN(least, cost);
    }
    return best;
}

// NOLINTNEXTLINE(misc-no-recursion): each call halves the count.
static void divide(void *parts, size_t index) {
    const Part *part = (const Part *)parts + index;
    size_t count = part->count;
    if (count <= part->run)
        return;
    size_t split = (count + part->run - 1) / part->run / 2 * part->run;
    int key = count > TINY_COUNT && count <= SMALL_COUNT ? best_key(part, split) : longest_axis(part);
    for (size_t i = 0; i < count; i++)
        part->ranks[i] = rank_of(part->boxes, i, key);
    select_ranks(part->ranks, count, split);
    for (size_t i = 0; i < count; i++)
        part->spare[i] = part->boxes[(uint32_t)part->ranks[i]];
    memcpy(part->boxes, part->spare, count * sizeof(PlacedBox));
    Part halves[] = {{part->boxes, part->spare, part->ranks, split, part->run},
                     {part->boxes + split, part->spare + split, part->ranks + split, count - split, part->run}};
    if (count <= SMALL_COUNT) {
        divide(halves, 0);
        divide(halves, 1);
    } else {
        parallel_for(2, divide, halves);
    }
}

void partition_boxes(PlacedBox *boxes, size_t count, size_t run) {
    if (count <= run)
        return;
    Part part = {boxes, reallocate(NULL, count * sizeof *boxes), reallocate(NULL, count * sizeof(uint64_t)), count,
                 run};
    divide(&part, 0);
    free(part.spare);
    free(part.ranks);
}
