#include "assets/lod/box_tree.h"

#include "base/memory.h"

enum { BRANCHES = 8 };

typedef struct {
    const BoxTree *tree;
    Vec3 point;
    double within;
    BoxVisitor *visit;
    void *context;
} Search;

static void refit(BoxTree *tree, int level, uint32_t index) {
    Box box = BOX_EMPTY;
    for (uint32_t i = index * BRANCHES; i < MIN((index + 1) * BRANCHES, tree->counts[level - 1]); i++)
        box = box_union(box, tree->levels[level - 1][i]);
    tree->levels[level][index] = box;
}

BoxTree box_tree_create(const Box *boxes, uint32_t count) {
    PlacedBox *placed = NEW_ARRAY(PlacedBox, count);
    for (uint32_t i = 0; i < count; i++)
        placed[i] = placed_box(box_is_empty(boxes[i]) ? (Box){0} : boxes[i], i);
    for (size_t run = BRANCHES * BRANCHES * BRANCHES, span = count; run > 1; span = run, run /= BRANCHES)
        for (size_t start = 0; start < count; start += span)
            partition_boxes(placed + start, MIN(span, count - start), run);
    BoxTree tree = {{NEW_ARRAY(Box, count)}, {count}, NEW_ARRAY(uint32_t, count), NEW_ARRAY(uint32_t, count)};
    for (uint32_t i = 0; i < count; i++) {
        tree.ids[i] = placed[i].id;
        tree.places[placed[i].id] = i;
        tree.levels[0][i] = boxes[placed[i].id];
    }
    for (int level = 1; level < BOX_TREE_DEPTH; level++) {
        tree.counts[level] = (tree.counts[level - 1] + BRANCHES - 1) / BRANCHES;
        tree.levels[level] = NEW_ARRAY(Box, tree.counts[level]);
        for (uint32_t i = 0; i < tree.counts[level]; i++)
            refit(&tree, level, i);
    }
    free(placed);
    return tree;
}

void box_tree_free(BoxTree *tree) {
    for (int level = 0; level < BOX_TREE_DEPTH; level++)
        free(tree->levels[level]);
    free(tree->ids);
    free(tree->places);
}

void box_tree_move(BoxTree *tree, uint32_t id, Box box) {
    uint32_t index = tree->places[id];
    tree->levels[0][index] = box;
    for (int level = 1; level < BOX_TREE_DEPTH; level++) {
        index /= BRANCHES;
        refit(tree, level, index);
    }
}

static double gap(double min, double max, double value) {
    double outside = MAX(min - value, value - max);
    return MAX(outside, 0);
}

// NOLINTNEXTLINE(misc-no-recursion): one call for each level.
static void descend(Search *search, int level, uint32_t first, uint32_t count) {
    const BoxTree *tree = search->tree;
    Vec3 p = search->point;
    for (uint32_t i = first; i < MIN(first + count, tree->counts[level]) && search->within >= 0; i++) {
        const Box *box = &tree->levels[level][i];
        Vec3 away = {gap(box->min.x, box->max.x, p.x), gap(box->min.y, box->max.y, p.y),
                     gap(box->min.z, box->max.z, p.z)};
        if (vec3_dot(away, away) >= search->within)
            continue;
        if (level == 0)
            search->within = search->visit(search->context, tree->ids[i]);
        else
            descend(search, level - 1, i * BRANCHES, BRANCHES);
    }
}

void box_tree_search(const BoxTree *tree, Vec3 point, double within, BoxVisitor *visit, void *context) {
    descend(&(Search){tree, point, within, visit, context}, BOX_TREE_DEPTH - 1, 0, tree->counts[BOX_TREE_DEPTH - 1]);
}
