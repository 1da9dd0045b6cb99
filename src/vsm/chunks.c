#include "vsm/chunks.h"

#include "base/memory.h"
#include "vsm/units.h"

// A sort is due after every handle has moved this often, or a quarter of them were added.
#define MOVES_PER_SORT 256
#define ADD_WEIGHT (4 * MOVES_PER_SORT)
#define FEW_HANDLES 256
#define MORTON_BITS 20

typedef struct {
    uint64_t key;
    uint32_t handle;
} Placed;

bool chunks_need_sort(const Chunks *chunks, const Scene *scene) {
    uint64_t handles = arrlenu(scene->instances);
    return !chunks->capacity || handles > chunks->capacity ||
           chunks->disorder > MAX(handles, FEW_HANDLES) * MOVES_PER_SORT;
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

// Along a Morton curve, with free handles, huge instances and moving ones apart, since they would spoil a chunk's box.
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
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : (a->handle > b->handle) - (a->handle < b->handle);
}

static Placed *sorted_handles(const Scene *scene) {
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

static void queue_refit(Chunks *chunks, uint32_t chunk) {
    if (!chunks->is_stale[chunk])
        arrput(chunks->stale, chunk);
    chunks->is_stale[chunk] = true;
}

void chunks_sort(Chunks *chunks, const Scene *scene) {
    uint32_t count = (uint32_t)arrlenu(scene->instances);
    uint32_t chunk_count = groups_for(count + count / 4 + FEW_HANDLES, CHUNK_INSTANCES);
    chunks->capacity = chunk_count * CHUNK_INSTANCES;
    free(chunks->chunk_of);
    free(chunks->is_stale);
    chunks->chunk_of = NEW_ARRAY(uint32_t, chunks->capacity);
    chunks->is_stale = NEW_ARRAY(bool, chunk_count);

    Placed *placed = sorted_handles(scene);
    uint32_t *members = NEW_ARRAY(uint32_t, chunks->capacity);
    for (uint32_t i = 0; i < chunks->capacity; i++) {
        members[i] = i < count ? placed[i].handle : i;
        chunks->chunk_of[members[i]] = i / CHUNK_INSTANCES;
    }
    gpu_buffer_grow(chunks->gpu, &chunks->members, chunks->capacity * sizeof *members, "instance chunks");
    for (Stream stream = 0; stream < chunks->stream_count; stream++)
        gpu_buffer_grow(chunks->gpu, &chunks->boxes[stream], chunk_count * sizeof(Chunk), "instance chunks");
    gpu_write(chunks->gpu, gpu_place(&chunks->members, 0), members, chunks->capacity * sizeof *members);
    free(members);
    free(placed);
    for (uint32_t chunk = 0; chunk < groups_for(count, CHUNK_INSTANCES); chunk++)
        queue_refit(chunks, chunk);
    chunks->disorder = 0;
    chunks->just_sorted = true;
}

void chunks_touch(Chunks *chunks, uint32_t handle, uint32_t changes) {
    queue_refit(chunks, chunks->chunk_of[handle]);
    if (!chunks->just_sorted)
        chunks->disorder += changes & CHANGE_ADDED ? ADD_WEIGHT : 1;
}

void chunks_plan(Chunks *chunks, const Scene *scene, GpuBatch *batch, World *world) {
    world->chunk_count = groups_for(arrlenu(scene->instances), CHUNK_INSTANCES);
    world->stale_chunk_count = (uint32_t)arrlenu(chunks->stale);
    world->stale_chunks = gpu_batch_copy(batch, chunks->stale, arrlenu(chunks->stale) * sizeof *chunks->stale);
    for (size_t i = 0; i < arrlenu(chunks->stale); i++)
        chunks->is_stale[chunks->stale[i]] = false;
    arrclear(chunks->stale);
    chunks->just_sorted = false;
}

void chunks_free(Chunks *chunks) {
    gpu_buffer_free(chunks->gpu, &chunks->members);
    for (Stream stream = 0; stream < MAX_STREAMS; stream++)
        gpu_buffer_free(chunks->gpu, &chunks->boxes[stream]);
    free(chunks->chunk_of);
    free(chunks->is_stale);
    arrfree(chunks->stale);
}
