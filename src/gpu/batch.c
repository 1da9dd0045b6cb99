#include "gpu/batch.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "gpu/arena.h"
#include "gpu/barrier.h"

#include <assert.h>
#include <string.h>

#define MAX_SPANS 1024
#define UNIFORM_SPACE ((uint64_t)4 << 20)

// What the command buffer has bound for dispatches, so that it is not bound again.
typedef struct {
    VkPipeline kernel;
    uint8_t arguments[GPU_ARGUMENT_BYTES];
    size_t argument_bytes;
    uint32_t heap_count;
    VkDescriptorSet descriptors;
    uint32_t uniforms[2];
} Bound;

struct GpuBatch {
    Gpu *gpu;
    GpuQueue *queue;
    GpuArena uploads, zeros, readbacks;
    GpuBuffer host_uniforms, device_uniforms;
    uint32_t uniforms_used, uniforms[2];
    VkDescriptorPool descriptor_pool;
    VkDescriptorSet descriptors[GPU_MAX_HEAPS + 1];
    // The transfers run first but are recorded last, when their sizes are known.
    VkCommandBuffer transfers, commands;
    VkFence fence;
    VkSemaphore finished; // for the batch that follows it
    VkQueryPool timestamps;
    GpuSpan spans[MAX_SPANS];
    uint32_t span_count;
    Bound bound;
    const char *stage;
    GpuTiming timing;
    bool only_dispatches; // nothing else was recorded so far, so barriers can be the cheaper kind
    bool allows_indirect;
    bool needs_barrier;  // something was recorded since the last one
    bool barrier_is_due; // it waits for the next command, which decides its kind
    bool send_data, running;
};

// A set that has been bound cannot change, so there is one for each number of heaps.
static void create_descriptor_pool(GpuBatch *batch) {
    VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = GPU_MAX_HEAPS + 1,
        .poolSizeCount = 2,
        .pPoolSizes =
            (VkDescriptorPoolSize[]){{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, (GPU_MAX_HEAPS + 1) * 2},
                                     {VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, (GPU_MAX_HEAPS + 1) * GPU_MAX_HEAPS}},
    };
    (void)GPU_CALL(batch->gpu, vkCreateDescriptorPool, batch->gpu->device, &pool, NULL, &batch->descriptor_pool);
}

static VkDescriptorSet descriptors_of(GpuBatch *batch) {
    Gpu *gpu = batch->gpu;
    VkDescriptorSet *descriptors = &batch->descriptors[gpu->heaps.count];
    VkDescriptorSetAllocateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                       .descriptorPool = batch->descriptor_pool,
                                       .descriptorSetCount = 1,
                                       .pSetLayouts = &gpu->set_layout};
    if (*descriptors || !GPU_CALL(gpu, vkAllocateDescriptorSets, gpu->device, &set, descriptors))
        return *descriptors;
    VkBufferView views[GPU_MAX_HEAPS];
    for (uint32_t i = 0; i < GPU_MAX_HEAPS; i++)
        views[i] = i < gpu->heaps.count ? gpu->heaps.heaps[i].view : gpu->heaps.placeholder.view;
    VkWriteDescriptorSet uniforms = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = *descriptors,
        .descriptorCount = 1,
        .descriptorType = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC,
        .pBufferInfo = &(VkDescriptorBufferInfo){batch->device_uniforms.handle, 0, gpu->info.max_uniform_bytes}};
    VkWriteDescriptorSet writes[] = {
        uniforms,
        {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
         .dstSet = *descriptors,
         .dstBinding = 1,
         .descriptorCount = GPU_MAX_HEAPS,
         .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
         .pTexelBufferView = views},
        uniforms,
    };
    writes[2].dstBinding = 2;
    vkUpdateDescriptorSets(gpu->device, COUNT_OF(writes), writes, 0, NULL);
    return *descriptors;
}

GpuBatch *gpu_batch_create(Gpu *gpu, GpuQueueId queue) {
    GpuBatch *batch = NEW(GpuBatch);
    batch->gpu = gpu;
    batch->queue = &gpu->queues[queue];
    batch->uploads = (GpuArena){.on_host = true, .on_device = true};
    batch->zeros = (GpuArena){.on_device = true};
    batch->readbacks = (GpuArena){.on_host = true};
    batch->host_uniforms = gpu_buffer_create(gpu, UNIFORM_SPACE, GPU_HOST_MEMORY, "uniforms");
    batch->device_uniforms = gpu_buffer_create(gpu, UNIFORM_SPACE, GPU_DEVICE_MEMORY, "uniforms");
    batch->transfers = gpu_allocate_commands(gpu, batch->queue);
    batch->commands = gpu_allocate_commands(gpu, batch->queue);
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkSemaphoreCreateInfo semaphore = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    VkQueryPoolCreateInfo queries = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                     .queryCount = MAX_SPANS + 1};
    if (GPU_CALL(gpu, vkCreateFence, gpu->device, &fence, NULL, &batch->fence) &&
        GPU_CALL(gpu, vkCreateSemaphore, gpu->device, &semaphore, NULL, &batch->finished) &&
        GPU_CALL(gpu, vkCreateQueryPool, gpu->device, &queries, NULL, &batch->timestamps))
        create_descriptor_pool(batch);
    return batch;
}

void gpu_batch_free(GpuBatch *batch) {
    if (!batch)
        return;
    Gpu *gpu = batch->gpu;
    gpu_batch_wait(batch);
    gpu_arena_free(gpu, &batch->uploads);
    gpu_arena_free(gpu, &batch->zeros);
    gpu_arena_free(gpu, &batch->readbacks);
    gpu_buffer_free(gpu, &batch->host_uniforms);
    gpu_buffer_free(gpu, &batch->device_uniforms);
    vkFreeCommandBuffers(gpu->device, batch->queue->command_pool, 2,
                         (VkCommandBuffer[]){batch->transfers, batch->commands});
    vkDestroyDescriptorPool(gpu->device, batch->descriptor_pool, NULL);
    vkDestroyQueryPool(gpu->device, batch->timestamps, NULL);
    vkDestroySemaphore(gpu->device, batch->finished, NULL);
    vkDestroyFence(gpu->device, batch->fence, NULL);
    free(batch);
}

void gpu_batch_reset(GpuBatch *batch) {
    gpu_arena_reset(batch->gpu, &batch->uploads);
    gpu_arena_reset(batch->gpu, &batch->zeros);
}

GpuUpload gpu_batch_upload(GpuBatch *batch, size_t size) {
    uint64_t offset;
    const GpuSlab *slab = gpu_arena_take(batch->gpu, &batch->uploads, size, &offset);
    return (GpuUpload){gpu_slab_host(slab, offset), gpu_place(&slab->device, offset)};
}

GpuPlace gpu_batch_zeros(GpuBatch *batch, size_t size) {
    uint64_t offset;
    const GpuSlab *slab = gpu_arena_take(batch->gpu, &batch->zeros, size, &offset);
    return gpu_place(&slab->device, offset);
}

uint64_t gpu_batch_copy(GpuBatch *batch, const void *data, size_t size) {
    GpuUpload upload = gpu_batch_upload(batch, size);
    if (size)
        memcpy(upload.host, data, size);
    return upload.place.address;
}

void gpu_batch_begin(GpuBatch *batch, bool send_data, GpuTiming timing) {
    gpu_arena_reset(batch->gpu, &batch->readbacks);
    batch->send_data = send_data;
    batch->timing = timing;
    batch->needs_barrier = batch->barrier_is_due = batch->allows_indirect = false;
    batch->only_dispatches = true;
    batch->bound = (Bound){0};
    batch->uniforms_used = batch->span_count = 0;
    if (GPU_CALL(batch->gpu, vkResetCommandBuffer, batch->commands, 0))
        gpu_begin_commands(batch->gpu, batch->commands);
}

uint32_t gpu_batch_uniforms(GpuBatch *batch, const void *data, size_t size) {
    uint32_t offset = batch->uniforms_used;
    if (offset + batch->gpu->info.max_uniform_bytes > UNIFORM_SPACE && !gpu_failed(batch->gpu))
        error_set(&batch->gpu->failure, STATUS_SYSTEM_FAILED, "a frame has too many passes");
    if (gpu_failed(batch->gpu))
        return 0;
    memcpy((char *)batch->host_uniforms.mapped + offset, data, size);
    batch->uniforms_used += (uint32_t)gpu_aligned(size);
    return offset;
}

uint64_t gpu_batch_uniforms_address(const GpuBatch *batch, uint32_t uniforms) {
    return batch->device_uniforms.address + uniforms;
}

void gpu_batch_bind(GpuBatch *batch, uint32_t common_uniforms, uint32_t own_uniforms) {
    batch->uniforms[0] = common_uniforms;
    batch->uniforms[1] = own_uniforms;
}

void gpu_batch_arguments(GpuBatch *batch, const void *data, size_t size) {
    Gpu *gpu = batch->gpu;
    if (gpu_failed(gpu) || (size == batch->bound.argument_bytes && memcmp(batch->bound.arguments, data, size) == 0))
        return;
    vkCmdPushConstants(batch->commands, gpu->pipeline_layout, gpu->shader_stages, 0, (uint32_t)size, data);
    memcpy(batch->bound.arguments, data, size);
    batch->bound.argument_bytes = size;
}

// Before the first command that is no dispatch. The barriers so far ordered only dispatches, so it needs a full one.
static void leave_dispatches(GpuBatch *batch) {
    batch->barrier_is_due |= batch->only_dispatches;
    batch->only_dispatches = false;
}

static void record_due_barrier(GpuBatch *batch) {
    if (!batch->barrier_is_due || gpu_failed(batch->gpu))
        return;
    if (batch->only_dispatches)
        gpu_record_compute_barrier(batch->commands, batch->allows_indirect);
    else
        gpu_record_barrier(batch->commands);
    batch->barrier_is_due = false;
}

VkCommandBuffer gpu_batch_commands(GpuBatch *batch, VkPipelineBindPoint point) {
    Gpu *gpu = batch->gpu;
    VkDescriptorSet descriptors = descriptors_of(batch);
    if (gpu_failed(gpu))
        return NULL;
    Bound *bound = &batch->bound;
    bool computes = point == VK_PIPELINE_BIND_POINT_COMPUTE;
    if (!computes)
        leave_dispatches(batch);
    record_due_barrier(batch);
    if (!computes || bound->descriptors != descriptors ||
        memcmp(bound->uniforms, batch->uniforms, sizeof bound->uniforms) != 0)
        vkCmdBindDescriptorSets(batch->commands, point, gpu->pipeline_layout, 0, 1, &descriptors, 2, batch->uniforms);
    bound->descriptors = computes ? descriptors : VK_NULL_HANDLE;
    memcpy(bound->uniforms, batch->uniforms, sizeof bound->uniforms);
    if (gpu->heaps.count != batch->bound.heap_count)
        vkCmdPushConstants(batch->commands, gpu->pipeline_layout, gpu->shader_stages, GPU_HEAP_ADDRESS_OFFSET,
                           sizeof gpu->heaps.addresses, gpu->heaps.addresses);
    batch->bound.heap_count = gpu->heaps.count;
    batch->needs_barrier = true;
    return batch->commands;
}

static bool bind_kernel(GpuBatch *batch, const GpuKernel *kernel) {
    if (!kernel->pipeline || !gpu_batch_commands(batch, VK_PIPELINE_BIND_POINT_COMPUTE))
        return false;
    if (kernel->pipeline != batch->bound.kernel)
        vkCmdBindPipeline(batch->commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->pipeline);
    batch->bound.kernel = kernel->pipeline;
    return true;
}

void gpu_batch_dispatch(GpuBatch *batch, const GpuKernel *kernel, const uint32_t groups[3]) {
    if (bind_kernel(batch, kernel))
        vkCmdDispatch(batch->commands, groups[0], groups[1], groups[2]);
}

void gpu_batch_allow_indirect(GpuBatch *batch) {
    batch->allows_indirect = true;
}

void gpu_batch_dispatch_indirect(GpuBatch *batch, const GpuKernel *kernel, GpuPlace groups) {
    assert(batch->allows_indirect);
    if (bind_kernel(batch, kernel))
        vkCmdDispatchIndirect(batch->commands, groups.handle, groups.offset);
}

void gpu_batch_barrier(GpuBatch *batch) {
    batch->barrier_is_due |= batch->needs_barrier;
    batch->needs_barrier = false;
}

static void write_timestamp(GpuBatch *batch) {
    record_due_barrier(batch);
    vkCmdWriteTimestamp(batch->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, batch->timestamps, batch->span_count);
}

static void start_span(GpuBatch *batch, const char *pass) {
    const GpuSpan *last = batch->span_count ? &batch->spans[batch->span_count - 1] : NULL;
    if (gpu_failed(batch->gpu) || batch->span_count == MAX_SPANS ||
        (last && last->pass == pass && strcmp(last->stage, batch->stage) == 0))
        return;
    gpu_batch_barrier(batch);
    write_timestamp(batch);
    batch->spans[batch->span_count++] = (GpuSpan){.stage = batch->stage, .pass = pass};
}

void gpu_batch_stage(GpuBatch *batch, const char *stage) {
    batch->stage = stage;
    if (batch->timing == GPU_TIME_STAGES)
        start_span(batch, NULL);
}

void gpu_batch_pass(GpuBatch *batch, const char *pass) {
    if (batch->timing == GPU_TIME_PASSES)
        start_span(batch, pass);
}

const void *gpu_batch_read_back(GpuBatch *batch, GpuPlace from, size_t size) {
    uint64_t offset;
    const GpuSlab *slab = gpu_arena_take(batch->gpu, &batch->readbacks, size, &offset);
    leave_dispatches(batch);
    record_due_barrier(batch);
    if (size && !gpu_failed(batch->gpu))
        vkCmdCopyBuffer(batch->commands, from.handle, slab->host.handle, 1, &(VkBufferCopy){from.offset, offset, size});
    return gpu_slab_host(slab, offset);
}

static void send(VkCommandBuffer transfers, const GpuBuffer *from, const GpuBuffer *to, uint64_t size) {
    if (size)
        vkCmdCopyBuffer(transfers, from->handle, to->handle, 1, &(VkBufferCopy){.size = size});
}

// The batch's own buffers are idle, so these need no barrier before them, and can overlap the previous batch.
static void record_transfers(const GpuBatch *batch, VkCommandBuffer transfers) {
    send(transfers, &batch->host_uniforms, &batch->device_uniforms, batch->uniforms_used);
    for (size_t i = 0; batch->send_data && i < arrlenu(batch->uploads.slabs); i++) {
        const GpuSlab *slab = &batch->uploads.slabs[i];
        send(transfers, &slab->host, &slab->device, slab->used);
    }
    for (size_t i = 0; batch->send_data && i < arrlenu(batch->zeros.slabs); i++) {
        const GpuSlab *slab = &batch->zeros.slabs[i];
        if (slab->used)
            vkCmdFillBuffer(transfers, slab->device.handle, 0, slab->used, 0);
    }
    if (batch->span_count)
        vkCmdResetQueryPool(transfers, batch->timestamps, 0, batch->span_count + 1);
}

// `follower` may be NULL. Its data is sent here too, so that its own queue need not stop for that.
static bool prepare_transfers(GpuBatch *batch, const GpuBatch *follower) {
    if (!gpu_begin_commands(batch->gpu, batch->transfers))
        return false;
    record_transfers(batch, batch->transfers);
    if (follower)
        record_transfers(follower, batch->transfers);
    gpu_record_barrier(batch->transfers);
    return GPU_CALL(batch->gpu, vkEndCommandBuffer, batch->transfers);
}

// Either semaphore may be NULL. A batch that waits for another has had its data sent by it.
static void submit(GpuBatch *batch, const VkSemaphore *awaited, const VkSemaphore *signalled) {
    Gpu *gpu = batch->gpu;
    if (gpu_failed(gpu))
        return;
    if (batch->span_count)
        write_timestamp(batch);
    gpu_record_final_barrier(batch->commands);
    VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         .waitSemaphoreCount = awaited != NULL,
                         .pWaitSemaphores = awaited,
                         .pWaitDstStageMask = (VkPipelineStageFlags[]){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
                         .commandBufferCount = awaited ? 1 : 2,
                         .pCommandBuffers =
                             awaited ? &batch->commands : (VkCommandBuffer[]){batch->transfers, batch->commands},
                         .signalSemaphoreCount = signalled != NULL,
                         .pSignalSemaphores = signalled};
    if (!GPU_CALL(gpu, vkEndCommandBuffer, batch->commands) ||
        !GPU_CALL(gpu, vkResetFences, gpu->device, 1, &batch->fence))
        return;
    VkResult result = vkQueueSubmit(batch->queue->handle, 1, &info, batch->fence);
    batch->running = result == VK_SUCCESS;
    gpu_check(gpu, result, "vkQueueSubmit");
}

void gpu_batch_submit(GpuBatch *batch, GpuBatch *first) {
    if (!(first ? prepare_transfers(first, batch) : prepare_transfers(batch, NULL)))
        return;
    if (first)
        submit(first, NULL, &first->finished);
    submit(batch, first ? &first->finished : NULL, NULL);
}

void gpu_batch_wait(GpuBatch *batch) {
    Gpu *gpu = batch->gpu;
    if (!batch->running)
        return;
    slow_call_begin();
    VkResult result = vkWaitForFences(gpu->device, 1, &batch->fence, VK_TRUE, UINT64_MAX);
    slow_call_end();
    gpu_check(gpu, result, "vkWaitForFences");
    batch->running = false;
}

// Since the first timestamp. They must come in order.
static double seconds_at(GpuClock *clock, uint64_t timestamp) {
    clock->elapsed_periods += clock->started ? (timestamp - clock->last_timestamp) & clock->timestamp_mask : 0;
    clock->last_timestamp = timestamp;
    clock->started = true;
    return (double)clock->elapsed_periods * clock->timestamp_period;
}

const GpuSpan *gpu_batch_spans(GpuBatch *batch, size_t *count) {
    Gpu *gpu = batch->gpu;
    uint64_t timestamps[MAX_SPANS + 1];
    *count = 0;
    if (batch->span_count &&
        GPU_CALL(gpu, vkGetQueryPoolResults, gpu->device, batch->timestamps, 0, batch->span_count + 1,
                 sizeof timestamps, timestamps, sizeof *timestamps, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT))
        *count = batch->span_count;
    for (size_t i = 0; i < *count; i++) {
        batch->spans[i].start = seconds_at(&batch->queue->clock, timestamps[i]);
        batch->spans[i].end = seconds_at(&batch->queue->clock, timestamps[i + 1]);
    }
    return batch->spans;
}
