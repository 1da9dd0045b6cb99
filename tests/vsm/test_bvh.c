#include "base/memory.h"
#include "base/parallel.h"
#include "base/ranges.h"
#include "features/error/bvh_build.h"
#include "support/stage.h"

static bool holds(const BvhNode *node, uint32_t child, const PlacedBox *box) {
    bool inside = true;
    for (int axis = 0; axis < 3; axis++)
        inside &= (&node->low[axis].x)[child] <= box->min[axis] && (&node->high[axis].x)[child] >= box->max[axis];
    return inside;
}

// Returns the places of the boxes below a child, which must be one run, and all within its box.
// NOLINTNEXTLINE(misc-no-recursion): one call for each level.
static Range check_child(const Bvh *bvh, const PlacedBox *boxes, uint32_t index, uint32_t child, uint32_t level) {
    assert_in_range(index, bvh->level_starts[level], bvh->level_starts[level + 1] - 1);
    uint32_t word = bvh->nodes[index].children[child];
    if (word == NONE)
        return (Range){UINT32_MAX, 0};
    Range below = {word & CHILD_INDEX, (word >> CHILD_MORE_SHIFT & 3) + 1};
    if (!(word & CHILD_LEAF)) {
        below = (Range){UINT32_MAX, 0};
        for (uint32_t i = 0; i < BVH_WIDTH; i++) {
            Range part = check_child(bvh, boxes, word, i, level + 1);
            below = (Range){MIN(below.first, part.first), below.count + part.count};
        }
    }
    for (uint64_t i = below.first; i < below.first + below.count; i++)
        assert_true(holds(&bvh->nodes[index], child, &boxes[i]));
    return below;
}

static void check_tree(const Bvh *bvh, const PlacedBox *boxes, uint32_t count) {
    assert_in_range(bvh->depth, 1, MAX_BVH_DEPTH);
    uint64_t reached = 0, ids = 0;
    for (uint32_t i = 0; i < BVH_WIDTH; i++)
        reached += check_child(bvh, boxes, 0, i, 0).count;
    for (uint32_t i = 0; i < count; i++)
        ids += boxes[i].id + 1;
    assert_int_equal(reached, count);
    assert_int_equal(ids, (uint64_t)count * (count + 1) / 2);
}

static PlacedBox *scattered(uint32_t count, double reach, uint64_t seed) {
    PlacedBox *boxes = NEW_ARRAY(PlacedBox, count);
    for (uint32_t i = 0; i < count; i++) {
        Vec3 at = {random_between(&seed, 0, reach), random_between(&seed, 0, reach), random_between(&seed, 0, reach)};
        boxes[i] = placed_box((Box){at, vec3_add(at, (Vec3){1, 0, 1})}, i);
    }
    return boxes;
}

TEST(every_box_is_in_one_leaf_before_and_after_a_refit) {
    const uint32_t counts[] = {0, 1, 2, 5, 1000};
    Bvh bvh = {0};
    for (size_t i = 0; i < 2 * COUNT_OF(counts); i++) {
        uint32_t count = counts[i / 2];
        PlacedBox *boxes = scattered(count, i % 2 ? 100 : 0, 1), *moved = scattered(count, 100, 2);
        bvh_build(&bvh, boxes, count, 1);
        check_tree(&bvh, boxes, count);
        bvh_refit(&bvh, moved);
        check_tree(&bvh, moved, count);
        free(boxes);
        free(moved);
    }
    bvh_free(&bvh);
}

// Each cut by area takes only the outermost of these.
TEST(boxes_of_every_size_do_not_make_the_tree_too_deep) {
    enum { COUNT = 3000 };
    PlacedBox *boxes = scattered(COUNT, 1e-12, 1);
    for (uint32_t i = 0; i < 150; i++) {
        PlacedBox *box = &boxes[i];
        *box = (PlacedBox){.id = i};
        box->max[0] = box->max[1] = box->max[2] = box->min[i % 3] = ldexpf(1, 60 - (int)(i * 2 / 3));
    }
    for (uint32_t i = 150; i < COUNT; i++)
        boxes[i].max[0] = boxes[i].max[2] = 2e-12F;
    Bvh bvh = {0};
    bvh_build(&bvh, boxes, COUNT, 1);
    check_tree(&bvh, boxes, COUNT);
    assert_int_equal(bvh.depth, MAX_BVH_DEPTH);
    bvh_free(&bvh);
    free(boxes);
}

TEST(the_tree_does_not_depend_on_the_threads) {
    enum { COUNT = 30000 };
    Bvh trees[2] = {0};
    for (unsigned i = 0; i < 2; i++) {
        PlacedBox *boxes = scattered(COUNT, 100, 1);
        parallel_set_thread_count(1 + 3 * i);
        bvh_build(&trees[i], boxes, COUNT, LEAF_TRIANGLES);
        check_tree(&trees[i], boxes, COUNT);
        free(boxes);
    }
    assert_int_equal(arrlenu(trees[0].nodes), arrlenu(trees[1].nodes));
    assert_memory_equal(trees[0].nodes, trees[1].nodes, arrlenu(trees[0].nodes) * sizeof(BvhNode));
    bvh_free(&trees[0]);
    bvh_free(&trees[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_box_is_in_one_leaf_before_and_after_a_refit),
        cmocka_unit_test(boxes_of_every_size_do_not_make_the_tree_too_deep),
        cmocka_unit_test(the_tree_does_not_depend_on_the_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
