#include "vsm/groups.h"

#include "base/memory.h"
#include "vsm/units.h"

// A sort is due after every slot has moved this often, or a quarter of them were added.
#define MOVES_PER_SORT 256
#define ADD_WEIGHT (4 * MOVES_PER_SORT)
#define FEW_SLOTS 256
#define MORTON_BITS 20

typedef struct {
    uint64_t key;
    uint32_t slot;
} Placed;

bool groups_need_sort(const Groups *groups, const Scene *scene) {
    uint64_t slots = arrlenu(scene->instances);
    return !groups->capacity || slots > groups->capacity || groups->disorder > MAX(slots, FEW_SLOTS) * MOVES_PER_SORT;
}

// Puts two zeros between each two bits, for a Morton code.
static uint64_t spread_bits(double coordinate) {
    uint64_t x = (uint64_t)coordinate;
    x = (x | x << 32) & 0x1f00000000ffffULL;
    x = (x | x << 16) & 0x1f0000ff0000ffULL;
    x = (x | x << 8) & 0x100f00f00f00f00fULL;
    x = (x | x << 4) & 0x10c30c30c30c30c3ULL;
    return (x | x << 2) & 0x1249249249249249ULL;
}

static Box world_box(const Scene *scene, const Instance *instance) {
    return instance->alive ? box_transformed(scene->meshes[instance->mesh].mesh->bounds, &instance->transform)
                           : BOX_EMPTY;
}

static double longest_side(Box box) {
    Vec3 size = vec3_sub(box.max, box.min);
    return MAX(size.x, MAX(size.y, size.z));
}

// Along a Morton curve, with free slots, huge instances and moving ones apart, since they would spoil a group's box.
static uint64_t sort_key(const Instance *instance, Box box, Box all) {
    if (box_is_empty(box))
        return UINT64_MAX;
    double side = MAX(longest_side(all), 1e-9);
    Vec3 at = vec3_scale(vec3_sub(box_center(box), all.min), ((1 << MORTON_BITS) - 1) / side);
    bool huge = longest_side(box) > side / 4;
    bool moving = instance->changes && !(instance->changes & CHANGE_ADDED);
    return (uint64_t)huge << 62 | (uint64_t)moving << 61 | spread_bits(at.x) << 2 | spread_bits(at.z) << 1 |
           spread_bits(at.y);
}

static int compare_placed(const void *left, const void *right) {
    const Placed *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : (a->slot > b->slot) - (a->slot < b->slot);
}

static Placed *sorted_slots(const Scene *scene) {
    size_t count = arrlenu(scene->instances);
    Box all = BOX_EMPTY;
    for (size_t i = 0; i < count; i++) {
        Box box = world_box(scene, &scene->instances[i]);
        all = box_is_empty(box) ? all : box_with_point(all, box_center(box));
    }
    Placed *placed = NEW_ARRAY(Placed, count);
    for (uint32_t i = 0; i < count; i++)
        placed[i] = (Placed){sort_key(&scene->instances[i], world_box(scene, &scene->instances[i]), all), i};
    qsort(placed, count, sizeof *placed, compare_placed);
    return placed;
}

static void queue_refit(Groups *groups, uint32_t group) {
    if (!groups->is_stale[group])
        arrput(groups->stale, group);
    groups->is_stale[group] = true;
}

void groups_sort(Groups *groups, const Scene *scene) {
    uint32_t count = (uint32_t)arrlenu(scene->instances);
    uint32_t group_count = groups_for(count + count / 4 + FEW_SLOTS, GROUP_INSTANCES);
    groups->capacity = group_count * GROUP_INSTANCES;
    free(groups->group_of);
    free(groups->is_stale);
    groups->group_of = NEW_ARRAY(uint32_t, groups->capacity);
    groups->is_stale = NEW_ARRAY(bool, group_count);

    Placed *placed = sorted_slots(scene);
    uint32_t *members = NEW_ARRAY(uint32_t, groups->capacity);
    for (uint32_t i = 0; i < groups->capacity; i++) {
        members[i] = i < count ? placed[i].slot : i;
        groups->group_of[members[i]] = i / GROUP_INSTANCES;
    }
    gpu_buffer_grow(groups->gpu, &groups->members, groups->capacity * sizeof *members, "instance groups");
    gpu_buffer_grow(groups->gpu, &groups->boxes, group_count * sizeof(Group), "instance groups");
    gpu_write(groups->gpu, gpu_place(&groups->members, 0), members, groups->capacity * sizeof *members);
    free(members);
    free(placed);
    for (uint32_t group = 0; group < groups_for(count, GROUP_INSTANCES); group++)
        queue_refit(groups, group);
    groups->disorder = 0;
    groups->just_sorted = true;
}

void groups_touch(Groups *groups, uint32_t slot, uint32_t changes) {
    queue_refit(groups, groups->group_of[slot]);
    if (!groups->just_sorted)
        groups->disorder += changes & CHANGE_ADDED ? ADD_WEIGHT : 1;
}

void groups_plan(Groups *groups, const Scene *scene, GpuBatch *batch, World *world) {
    world->group_count = groups_for(arrlenu(scene->instances), GROUP_INSTANCES);
    world->stale_group_count = (uint32_t)arrlenu(groups->stale);
    world->stale_groups = gpu_batch_copy(batch, groups->stale, arrlenu(groups->stale) * sizeof *groups->stale);
    for (size_t i = 0; i < arrlenu(groups->stale); i++)
        groups->is_stale[groups->stale[i]] = false;
    arrclear(groups->stale);
    groups->just_sorted = false;
}

void groups_free(Groups *groups) {
    gpu_buffer_free(groups->gpu, &groups->members);
    gpu_buffer_free(groups->gpu, &groups->boxes);
    free(groups->group_of);
    free(groups->is_stale);
    arrfree(groups->stale);
}
