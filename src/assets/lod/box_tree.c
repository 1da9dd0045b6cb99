#include "assets/lod/box_tree.h"

#include "base/memory.h"

typedef struct {
    const BoxTree *tree;
    Points point;
    float within;
    BoxVisitor *visit;
    void *context;
} Search;

// Nodes above a box only ever grow, which is cheap and keeps them nearly as tight.
static void insert(BoxTree *tree, const PlacedBox *box) {
    uint32_t index = tree->places[box->id];
    for (int level = 0; level < BOX_TREE_DEPTH; level++, index /= LANES) {
        BoxNode *node = &tree->levels[level][index / LANES];
        uint32_t lane = index % LANES;
        node->min.x[lane] = MIN(node->min.x[lane], box->min[0]);
        node->min.y[lane] = MIN(node->min.y[lane], box->min[1]);
        node->min.z[lane] = MIN(node->min.z[lane], box->min[2]);
        node->max.x[lane] = MAX(node->max.x[lane], box->max[0]);
        node->max.y[lane] = MAX(node->max.y[lane], box->max[1]);
        node->max.z[lane] = MAX(node->max.z[lane], box->max[2]);
    }
}

BoxTree box_tree_create(PlacedBox *boxes, uint32_t count, uint32_t id_count) {
    for (size_t run = 1 << 2 * (BOX_TREE_DEPTH - 1), span = count; run > 1; span = run, run /= LANES)
        for (size_t start = 0; start < count; start += span)
            partition_boxes(boxes + start, MIN(span, count - start), run);
    BoxTree tree = {.top_count = count, .ids = NEW_ARRAY(uint32_t, count), .places = NEW_ARRAY(uint32_t, id_count)};
    for (int level = 0; level < BOX_TREE_DEPTH; level++) {
        tree.top_count = (tree.top_count + LANES - 1) / LANES;
        tree.levels[level] = NEW_ARRAY(BoxNode, tree.top_count);
        for (uint32_t i = 0; i < tree.top_count; i++)
            tree.levels[level][i] = (BoxNode){points_of((vec3){INFINITY, INFINITY, INFINITY}),
                                              points_of((vec3){-INFINITY, -INFINITY, -INFINITY})};
    }
    for (uint32_t i = 0; i < count; i++) {
        tree.ids[i] = boxes[i].id;
        tree.places[boxes[i].id] = i;
        insert(&tree, &boxes[i]);
    }
    return tree;
}

void box_tree_free(BoxTree *tree) {
    for (int level = 0; level < BOX_TREE_DEPTH; level++)
        free(tree->levels[level]);
    free(tree->ids);
    free(tree->places);
}

void box_tree_remove(BoxTree *tree, uint32_t id) {
    BoxNode *node = &tree->levels[0][tree->places[id] / LANES];
    uint32_t lane = tree->places[id] % LANES;
    node->min.x[lane] = node->min.y[lane] = node->min.z[lane] = INFINITY;
    node->max.x[lane] = node->max.y[lane] = node->max.z[lane] = -INFINITY;
}

void box_tree_move(BoxTree *tree, PlacedBox box) {
    box_tree_remove(tree, box.id);
    insert(tree, &box);
}

static Floats gaps(Floats min, Floats max, Floats value) {
    Floats outside = floats_max(min - value, value - max);
    return (Floats)((outside > 0) & (Ints)outside);
}

// NOLINTNEXTLINE(misc-no-recursion): one call for each level.
static void descend(Search *search, int level, uint32_t index) {
    const BoxNode *node = &search->tree->levels[level][index];
    Points p = search->point;
    Points away = {gaps(node->min.x, node->max.x, p.x), gaps(node->min.y, node->max.y, p.y),
                   gaps(node->min.z, node->max.z, p.z)};
    Floats distances = points_dot(away, away);
    for (uint32_t near = lane_bits(distances < search->within); near; near &= near - 1) {
        uint32_t lane = (uint32_t)__builtin_ctz(near);
        if (distances[lane] >= search->within)
            continue;
        if (level == 0)
            search->within = (float)search->visit(search->context, search->tree->ids[index * LANES + lane]);
        else
            descend(search, level - 1, index * LANES + lane);
    }
}

void box_tree_search(const BoxTree *tree, vec3 point, double within, BoxVisitor *visit, void *context) {
    Search search = {tree, points_of(point), (float)within, visit, context};
    for (uint32_t i = 0; i < tree->top_count; i++)
        descend(&search, BOX_TREE_DEPTH - 1, i);
}
