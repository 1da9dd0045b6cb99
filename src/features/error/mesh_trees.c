#include "features/error/mesh_trees.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <string.h>

// A tree on the host, on its way to the device.
typedef struct {
    const SceneMesh *source;
    const StoredMesh *stored;
    RestTree *tree;
    BvhTriangle *triangles;
    uint32_t triangle_count;
} Build;

// Whether the instance is on the device, and may have another mesh or pose than in the frame before.
static bool may_have_new_tree(const Scene *scene, const GpuScene *gpu_scene, uint32_t handle) {
    return scene->instances[handle].changes & ~(CHANGE_TRANSFORM | CHANGE_RESENT) && gpu_scene->tracked[handle].flags;
}

static bool has_tree(const MeshTrees *trees, const Scene *scene, uint32_t mesh) {
    return mesh < arrlenu(trees->at_rest) && trees->at_rest[mesh].serial == scene->meshes[mesh].serial;
}

bool mesh_trees_need_idle(const MeshTrees *trees, const Scene *scene, const GpuScene *gpu_scene) {
    for (size_t i = 0; i < arrlenu(scene->changed); i++)
        if (may_have_new_tree(scene, gpu_scene, scene->changed[i]) &&
            !has_tree(trees, scene, scene->instances[scene->changed[i]].mesh))
            return true;
    return false;
}

static PlacedBox box_around(vec3 a, vec3 b, vec3 c, uint32_t id) {
    return (PlacedBox){{MIN(a.x, MIN(b.x, c.x)), MIN(a.y, MIN(b.y, c.y)), MIN(a.z, MIN(b.z, c.z))},
                       {MAX(a.x, MAX(b.x, c.x)), MAX(a.y, MAX(b.y, c.y)), MAX(a.z, MAX(b.z, c.z))},
                       id};
}

// The triangles are those of the clusters of level 0, whose vertices the device already has and poses.
static void build_tree(void *context, size_t index) {
    Build *build = &((Build *)context)[index];
    const ClusterSet *set = build->source->clusters;
    BvhTriangle *unsorted = NEW_ARRAY(BvhTriangle, build->source->mesh->triangle_count);
    PlacedBox *boxes = NEW_ARRAY(PlacedBox, build->source->mesh->triangle_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < set->cluster_count && set->clusters[i].own.level == 0; i++) {
        const Cluster *cluster = &set->clusters[i];
        const vec3 *positions = set->positions + cluster->first_vertex;
        uint32_t first = build->stored->parts->first_vertex + cluster->first_vertex;
        for (uint32_t n = 0; n < cluster->triangle_count; n++, count++) {
            uint32_t word = set->triangles[cluster->first_triangle + n];
            uint8_t a = (uint8_t)word, b = (uint8_t)(word >> 8), c = (uint8_t)(word >> 16);
            unsorted[count] = (BvhTriangle){{first + a, first + b, first + c}, build->stored->parts->first_cluster + i};
            boxes[count] = box_around(positions[a], positions[b], positions[c], count);
        }
    }
    bvh_build(&build->tree->shape, boxes, count, LEAF_TRIANGLES);
    build->triangle_count = count;
    build->triangles = NEW_ARRAY(BvhTriangle, count);
    for (uint32_t i = 0; i < count; i++)
        build->triangles[i] = unsorted[boxes[i].id];
    free(boxes);
    free(unsorted);
}

static uint32_t node_count(const RestTree *tree) {
    return tree->shape.level_starts[tree->shape.depth];
}

static void reserve(MeshTrees *trees) {
    gpu_buffer_reserve(trees->gpu, &trees->trees, MAX(trees->space.end, 1) * sizeof(uint), "the error's ray tracing");
}

static void place_tree(MeshTrees *trees, const Build *build) {
    RestTree *tree = build->tree;
    Block block = {ranges_take(&trees->space, SECTION_WORDS(BvhNode, node_count(tree)) +
                                                  SECTION_WORDS(BvhTriangle, build->triangle_count)),
                   0};
    tree->words = block.words;
    tree->tree.first_node = block_place(&block, WORDS_OF(BvhNode), node_count(tree));
    tree->tree.first_triangle = block_place(&block, WORDS_OF(BvhTriangle), build->triangle_count);
}

static void upload_tree(MeshTrees *trees, Build *build) {
    RestTree *tree = build->tree;
    gpu_write(trees->gpu, gpu_place(&trees->trees, tree->tree.first_node * sizeof(BvhNode)), tree->shape.nodes,
              node_count(tree) * sizeof(BvhNode));
    gpu_write(trees->gpu, gpu_place(&trees->trees, tree->tree.first_triangle * sizeof(BvhTriangle)), build->triangles,
              build->triangle_count * sizeof(BvhTriangle));
    bvh_free(&tree->shape);
    free(build->triangles);
}

static void add_new_meshes(MeshTrees *trees, const Scene *scene, const GpuScene *gpu_scene) {
    Build *builds = NULL;
    for (size_t i = 0; i < arrlenu(scene->changed); i++) {
        uint32_t mesh = scene->instances[scene->changed[i]].mesh;
        if (!may_have_new_tree(scene, gpu_scene, scene->changed[i]) || has_tree(trees, scene, mesh))
            continue;
        trees->at_rest[mesh].serial = scene->meshes[mesh].serial;
        arrput(builds,
               ((Build){&scene->meshes[mesh], &gpu_scene->geometry.meshes[mesh], .tree = &trees->at_rest[mesh]}));
    }
    parallel_for(arrlenu(builds), build_tree, builds);
    for (size_t i = 0; i < arrlenu(builds); i++)
        place_tree(trees, &builds[i]);
    reserve(trees);
    for (size_t i = 0; i < arrlenu(builds); i++)
        upload_tree(trees, &builds[i]);
    arrfree(builds);
}

static void drop_old_meshes(MeshTrees *trees, const Scene *scene) {
    while (arrlenu(trees->at_rest) < arrlenu(scene->meshes))
        arrput(trees->at_rest, (RestTree){0});
    for (uint32_t i = 0; i < arrlenu(scene->meshes); i++) {
        if (has_tree(trees, scene, i))
            continue;
        ranges_give_back(&trees->space, trees->at_rest[i].words);
        trees->at_rest[i] = (RestTree){0};
    }
}

static void drop_old_poses(MeshTrees *trees, Poses *poses) {
    for (size_t i = hmlenu(trees->posed); i-- > 0;) {
        PosedTree posed = trees->posed[i];
        if (hmgeti(poses->table, posed.key) >= 0)
            continue;
        ranges_give_back(&trees->space, posed.words);
        (void)hmdel(trees->posed, posed.key);
    }
}

// Makes room for it if it is new.
static MeshTree posed_tree(MeshTrees *trees, const GpuScene *gpu_scene, const MeshPose *pose) {
    const RestTree *rest = &trees->at_rest[pose->mesh];
    if (hmgeti(trees->posed, pose->key) < 0) {
        Block block = {ranges_take(&trees->space, SECTION_WORDS(BvhNode, node_count(rest))), 0};
        PosedTree posed = {pose->key, block.words, block_place(&block, WORDS_OF(BvhNode), node_count(rest))};
        hmputs(trees->posed, posed);
    }
    return (MeshTree){hmgetp(trees->posed, pose->key)->first_node, rest->tree.first_triangle,
                      .vertex_shift = pose->first_vertex - gpu_scene->geometry.meshes[pose->mesh].parts->first_vertex};
}

static void plan_changes(MeshTrees *trees, const Scene *scene, GpuScene *gpu_scene, GpuBatch *batch, RayWorld *world) {
    TreeChange *changes = NULL;
    for (size_t i = 0; i < arrlenu(scene->changed); i++) {
        uint32_t handle = scene->changed[i];
        if (!may_have_new_tree(scene, gpu_scene, handle))
            continue;
        PoseKey key = pose_key(scene, &scene->instances[handle]);
        MeshTree tree = key.mesh_serial ? posed_tree(trees, gpu_scene, hmgetp(gpu_scene->poses.table, key))
                                        : trees->at_rest[scene->instances[handle].mesh].tree;
        arrput(changes, ((TreeChange){tree, handle}));
    }
    world->tree_changes = gpu_batch_copy(batch, changes, arrlenu(changes) * sizeof *changes);
    world->tree_change_count = (uint32_t)arrlenu(changes);
    arrfree(changes);
}

static void plan_refits(MeshTrees *trees, GpuScene *gpu_scene, GpuBatch *batch, RayWorld *world) {
    GpuUpload upload = gpu_batch_upload(batch, hmlenu(trees->posed) * sizeof(RefitJob));
    for (size_t i = 0; i < hmlenu(trees->posed); i++) {
        const MeshPose *pose = hmgetp(gpu_scene->poses.table, trees->posed[i].key);
        const RestTree *rest = &trees->at_rest[pose->mesh];
        RefitJob job = {posed_tree(trees, gpu_scene, pose), rest->tree.first_node, .depth = rest->shape.depth};
        memcpy(job.level_starts, rest->shape.level_starts, sizeof job.level_starts);
        ((RefitJob *)upload.host)[i] = job;
    }
    world->refit_jobs = upload.place.address;
    world->refit_job_count = (uint32_t)hmlenu(trees->posed);
}

void mesh_trees_plan(MeshTrees *trees, const Scene *scene, GpuScene *gpu_scene, GpuBatch *batch, RayWorld *world) {
    drop_old_poses(trees, &gpu_scene->poses);
    if (scene->meshes_changed)
        drop_old_meshes(trees, scene);
    add_new_meshes(trees, scene, gpu_scene);
    plan_changes(trees, scene, gpu_scene, batch, world);
    plan_refits(trees, gpu_scene, batch, world);
    reserve(trees);
    gpu_buffer_grow(trees->gpu, &trees->mesh_trees, gpu_scene->chunks.capacity * sizeof(MeshTree), "instances");
}

void mesh_trees_free(MeshTrees *trees) {
    gpu_buffer_free(trees->gpu, &trees->trees);
    gpu_buffer_free(trees->gpu, &trees->mesh_trees);
    ranges_free(&trees->space);
    arrfree(trees->at_rest);
    hmfree(trees->posed);
}
