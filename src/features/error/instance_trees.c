#include "features/error/instance_trees.h"

#include "base/memory.h"
#include "vsm/units.h"

// In boxes refitted: building a tree over one box, and waiting for the device.
#define BUILD_COST 8
#define WAIT_COST 4096
// The moving tree is built again once refitting has made it this much worse.
#define MOST_GROWTH 1.5F
// A box grows by this share of its distance from the world's origin, since rays meet it in floats.
#define ROUNDING_SHARE 0x1p-20

static PlacedBox world_box(const Scene *scene, uint32_t handle) {
    const Instance *instance = &scene->instances[handle];
    const Mesh *mesh = scene->meshes[instance->mesh].mesh;
    Box box = box_transformed(instance->clip == NO_CLIP ? mesh->bounds : mesh->rig->clips[instance->clip].bounds,
                              &instance->transform);
    Vec3 reach = vec3_add(vec3_abs(box.min), vec3_abs(box.max));
    double margin = instance->wind.amplitude + (reach.x + reach.y + reach.z) * ROUNDING_SHARE;
    Vec3 growth = {margin, margin, margin};
    return placed_box((Box){in_cm(vec3_sub(box.min, growth)), in_cm(vec3_add(box.max, growth))}, handle);
}

// An instance that was only added is taken to be still.
static bool moves(const Instance *instance) {
    return instance->changes & CHANGE_TRANSFORM && !(instance->changes & (CHANGE_ADDED | CHANGE_RESENT));
}

static void join_moving(InstanceTrees *trees, PlacedBox box) {
    trees->places[box.id] = (uint32_t)arrlenu(trees->moving);
    arrput(trees->moving, box);
    trees->tree_is_short = true;
}

bool instance_trees_follow(InstanceTrees *trees, const Scene *scene, const GpuScene *gpu_scene) {
    while (arrlenu(trees->places) < arrlenu(scene->instances))
        arrput(trees->places, NONE);
    size_t moved = 0, joined = 0;
    for (size_t i = 0; i < arrlenu(scene->changed); i++) {
        uint32_t handle = scene->changed[i], changes = scene->instances[handle].changes;
        if (changes == (CHANGE_TRANSFORM | CHANGE_RESENT))
            continue;
        trees->left_behind += trees->places[handle] == NONE && !(changes & CHANGE_ADDED);
        if (!gpu_scene->tracked[handle].flags)
            continue;
        moved += moves(&scene->instances[handle]);
        joined += trees->places[handle] == NONE;
        if (trees->places[handle] == NONE)
            join_moving(trees, world_box(scene, handle));
        else
            trees->moving[trees->places[handle]] = world_box(scene, handle);
    }
    trees->waste += (arrlenu(trees->moving) - moved) * (joined ? BUILD_COST : 1) + trees->left_behind;
    return !trees->still.size || trees->waste >= MAX(arrlenu(scene->instances) * BUILD_COST, WAIT_COST);
}

// Its leaves go from places among the boxes to handles.
static BvhNode for_device(BvhNode node, const PlacedBox *boxes) {
    for (uint32_t i = 0; i < BVH_WIDTH; i++)
        if (node.children[i] != NONE && node.children[i] & CHILD_LEAF)
            node.children[i] = CHILD_LEAF | boxes[node.children[i] & CHILD_INDEX].id;
    return node;
}

void instance_trees_settle(InstanceTrees *trees, const Scene *scene, const GpuScene *gpu_scene) {
    PlacedBox *still = NULL;
    arrclear(trees->moving);
    trees->tree_is_short = true;
    trees->waste = trees->left_behind = 0;
    for (uint32_t handle = 0; handle < arrlenu(scene->instances); handle++) {
        trees->places[handle] = NONE;
        if (!gpu_scene->tracked[handle].flags)
            continue;
        if (moves(&scene->instances[handle]))
            join_moving(trees, world_box(scene, handle));
        else
            arrput(still, world_box(scene, handle));
    }
    Bvh tree = {0};
    bvh_build(&tree, still, (uint32_t)arrlenu(still), 1);
    for (size_t i = 0; i < arrlenu(tree.nodes); i++)
        tree.nodes[i] = for_device(tree.nodes[i], still);
    size_t bytes = arrlenu(tree.nodes) * sizeof *tree.nodes;
    gpu_buffer_reserve(trees->gpu, &trees->still, bytes, "instances");
    gpu_write(trees->gpu, gpu_place(&trees->still, 0), tree.nodes, bytes);
    bvh_free(&tree);
    arrfree(still);
}

uint64_t instance_trees_upload(InstanceTrees *trees, GpuBatch *batch) {
    if (trees->tree_is_short || bvh_refit(&trees->tree, trees->moving) > trees->built_area * MOST_GROWTH) {
        bvh_build(&trees->tree, trees->moving, (uint32_t)arrlenu(trees->moving), 1);
        trees->built_area = bvh_refit(&trees->tree, trees->moving);
        trees->tree_is_short = false;
        for (uint32_t i = 0; i < arrlenu(trees->moving); i++)
            trees->places[trees->moving[i].id] = i;
    }
    GpuUpload upload = gpu_batch_upload(batch, arrlenu(trees->tree.nodes) * sizeof(BvhNode));
    for (size_t i = 0; i < arrlenu(trees->tree.nodes); i++)
        ((BvhNode *)upload.host)[i] = for_device(trees->tree.nodes[i], trees->moving);
    return upload.place.address;
}

void instance_trees_free(InstanceTrees *trees) {
    gpu_buffer_free(trees->gpu, &trees->still);
    bvh_free(&trees->tree);
    arrfree(trees->moving);
    arrfree(trees->places);
}
