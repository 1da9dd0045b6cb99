#include "vsm/raster_target.h"

#include "base/memory.h"
#include "vsm/units.h"

#include <string.h>

#define LAYER_BYTES ((uint64_t)PAGE_TEXELS * sizeof(uint))
#define HZB_BYTES ((uint64_t)2 * HZB_WORDS * sizeof(uint)) // the static layer's, and that of both
#define SLOT_BINS ((uint64_t)2 * PAGE_TILES)

_Static_assert(R_END <= GRAPH_FIRST_RESOURCE, "the R_ values must not be taken for a graph's resources");
_Static_assert(sizeof(PageHead) == sizeof(PhysicalPage), "one is read as the other");
_Static_assert(sizeof(Control) % sizeof(uvec4) == 0, "shaders take it to be aligned");

static const struct {
    const char *name;
    bool persistent;
} resources[R_FIRST_QUEUE] = {
#define RESOURCE(id, name, persistent) [R_##id] = {name, persistent},
#include "vsm/resources.def"
#undef RESOURCE
};

TargetSet *target_set_create(Gpu *gpu, Graph *graph, const char *name, uint32_t index, uint32_t configurations) {
    TargetSet *set = NEW(TargetSet);
    *set = (TargetSet){.gpu = gpu,
                       .graph = graph,
                       .index = index,
                       .for_cameras = index == 0,
                       .queues = queues_create(gpu, configurations)};
    for (uint32_t i = 0; i < configurations; i++)
        arrput(set->targets, (RasterTarget){0});
    for (int id = R_NONE + 1; id < R_END; id++) {
        char *queue = format_text("queue_items[%d]", id - R_FIRST_QUEUE);
        Resource added = id < R_FIRST_QUEUE
                             ? graph_add_resource(graph, name, resources[id].name, resources[id].persistent)
                             : graph_add_resource(graph, name, queue, false);
        set->first_resource = (Resource)(added - id);
        free(queue);
    }
    set->first_scene_resource = set->first_resource;
    set->small_samples = gpu->tuned_for_cpu ? 64 : 48;
    // A GPU's atomics are quicker than its tiles. A tile also cannot leave a sample's payload to a second drawing.
    bool tiled = gpu->tuned_for_cpu && (!set->for_cameras || gpu->info.has_int64_atomics);
    set->tiled_samples = tiled ? 64 : NEVER_TILED;
    return set;
}

static void free_target(Gpu *gpu, RasterTarget *target) {
    GpuBuffer *buffers[] = {&target->layers[0], &target->layers[1], &target->hzb, &target->bin_counts, &target->bins};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        gpu_buffer_free(gpu, buffers[i]);
}

void target_set_free(TargetSet *set) {
    for (size_t i = 0; i < arrlenu(set->targets); i++)
        free_target(set->gpu, &set->targets[i]);
    for (int heaps = 0; heaps <= GPU_MAX_HEAPS; heaps++) {
        gpu_graphics_free(set->graphics[0][heaps]);
        gpu_graphics_free(set->graphics[1][heaps]);
    }
    queues_free(&set->queues);
    arrfree(set->targets);
    arrfree(set->banks);
    free(set);
}

Resource target_resource(const TargetSet *set, Resource resource) {
    if (resource == R_NONE || resource >= R_END)
        return resource;
    return (Resource)(resource + (resource <= R_LAST_OF_SCENE ? set->first_scene_resource : set->first_resource));
}

bool target_uses(const TargetSet *set, Resource resource) {
    return set->graph->resources[target_resource(set, resource)].used;
}

uint64_t target_pool_bytes(const GpuInfo *device, uint32_t slot_count) {
    // A tile has its list, and in each round a count and a place in a queue.
    uint64_t tile_bytes = device->is_cpu ? (BIN_TRIANGLES + 2 * ROUND_COUNT) * sizeof(uint) : 0;
    return slot_count * (2 * LAYER_BYTES + HZB_BYTES + SLOT_BINS * tile_bytes);
}

// A camera sample is two words.
static uint64_t dynamic_layer_bytes(const TargetSet *set, uint32_t configuration) {
    return set->targets[configuration].slot_count * LAYER_BYTES * (set->for_cameras ? 2 : 1);
}

static uint32_t dynamic_layer_count(const TargetSet *set) {
    return set->stream == CAMERA_STREAM ? FRAMES_IN_FLIGHT : 1;
}

GpuPlace target_dynamic_layer(const TargetSet *set, uint32_t configuration, uint32_t ring_index) {
    return gpu_place(&set->targets[configuration].layers[LAYER_DYNAMIC],
                     ring_index % dynamic_layer_count(set) * dynamic_layer_bytes(set, configuration));
}

void target_resize(TargetSet *set, uint32_t configuration, uint32_t slot_count, bool has_depths) {
    RasterTarget *target = &set->targets[configuration];
    const char *purpose = set->for_cameras ? "the cameras' samples" : "the page pool";
    uint64_t slots = target->slot_count = slot_count;
    free_target(set->gpu, target);
    target->has_depths = has_depths;
    if (!has_depths)
        return;
    if (target_uses(set, R_DYNAMIC_LAYER))
        gpu_buffer_reserve(set->gpu, &target->layers[LAYER_DYNAMIC],
                           dynamic_layer_count(set) * dynamic_layer_bytes(set, configuration), purpose);
    if (target_uses(set, R_STATIC_LAYER) && !set->for_cameras)
        gpu_buffer_reserve(set->gpu, &target->layers[LAYER_STATIC], slots * LAYER_BYTES, purpose);
    if (target_uses(set, R_HZB))
        gpu_buffer_reserve(set->gpu, &target->hzb, slots * HZB_BYTES, purpose);
    if (target_uses(set, R_BINS)) {
        gpu_buffer_reserve(set->gpu, &target->bins, slots * SLOT_BINS * BIN_TRIANGLES * sizeof(uint), purpose);
        gpu_buffer_grow(set->gpu, &target->bin_counts, ROUND_COUNT * slots * SLOT_BINS * sizeof(uint), purpose);
    }
    queues_want(&set->queues, QUEUE_CLEARS, 2 * slots);
    queues_want(&set->queues, QUEUE_FINISHED_PAGES, slots);
    queues_want(&set->queues, QUEUE_OCCLUDER_PAGES, slots);
}

void target_frame_start(TargetFrame *frame, TargetSet *set, GpuBatch *batch, const World *world) {
    frame->set = set;
    frame->batch = batch;
    frame->controls = gpu_batch_zeros(batch, configuration_count(set) * sizeof(Control));
    frame->dispatches = gpu_batch_upload(batch, QUEUE_COUNT * sizeof(uvec4));
    frame->block.frame = (FrameUniforms){.world = *world, .queue_dispatches = frame->dispatches.place.address};
    for (uint32_t i = 0; i < configuration_count(set); i++)
        frame->block.configurations[i] = (Uniforms){.target.control = frame->controls.address + i * sizeof(Control)};
}

void target_frame_set_maps(TargetFrame *frame, uint32_t configuration, uint64_t maps, size_t count) {
    Target *target = &frame->block.configurations[configuration].target;
    target->maps = maps;
    target->uncached_rects = gpu_batch_zeros(frame->batch, count * MAP_MIPS * sizeof(uvec4)).address;
    target->map_count = (uint32_t)count;
    target->slot_count = frame->set->targets[configuration].slot_count;
}

void target_frame_bind(TargetFrame *frame, uint32_t ring_index) {
    const TargetSet *set = frame->set;
    FrameUniforms *common = &frame->block.frame;
    common->queue_rows = set->queues.rows.address;
    common->small_samples = set->small_samples;
    common->tiled_samples = set->tiled_samples;
    for (uint32_t queue = 0; queue < QUEUE_COUNT; queue++) {
        common->queue_capacity[queue] = set->queues.capacities[queue];
        common->queue_row_shift[queue] = queues_row_shift(&set->queues, queue);
        ((uvec4 *)frame->dispatches.host)[queue] = queues_empty_dispatch(&set->queues, queue);
    }
    for (uint32_t i = 0; i < configuration_count(set); i++) {
        const RasterTarget *buffers = &set->targets[i];
        Target *target = &frame->block.configurations[i].target;
        target->dynamic_layer = target_dynamic_layer(set, i, ring_index).address;
        target->static_layer = buffers->layers[LAYER_STATIC].address;
        target->hzb = buffers->hzb.address;
        target->bins = buffers->bins.address;
        for (uint64_t round = 0; round < ROUND_COUNT; round++)
            target->bin_counts[round] =
                buffers->bin_counts.address + round * buffers->slot_count * SLOT_BINS * sizeof(uint);
        for (uint32_t queue = 0; queue < QUEUE_COUNT; queue++)
            target->queue_items[queue] = queues_slice(&set->queues, queue, i).address;
    }
}
