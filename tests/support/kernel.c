#include "support/kernel.h"

#include "vsm/rules.h"

enum { QUEUE_ROOM = 4096, OWN_STEP = 7 };

// The test works on `host`, which is copied to the device and back around the run.
typedef struct {
    GpuBuffer device;
    void *host;
} Mirrored;

static Mirrored *buffers; // stb_ds array
static UniformBlock block;
static Control *control;

static void kernel_end(void) {
    for (size_t i = 0; i < arrlenu(buffers); i++) {
        gpu_buffer_free(test_gpu(), &buffers[i].device);
        free(buffers[i].host);
    }
    arrfree(buffers);
}

UniformBlock *kernel_begin(uint32_t slots, const Map *maps, size_t map_count) {
    test_gpu();
    if (control)
        kernel_end();
    else
        atexit(kernel_end);
    memset(&block, 0, sizeof block);
    Settings defaults = settings_defaults();
    Target *target = &block.configurations->target;
    block.configurations->rules = rules_of(&defaults, &(SceneTotals){.nanite_casters = 1});
    *target = (Target){.map_count = (uint32_t)map_count, .slot_count = slots};
    control = KERNEL_ARRAY(target->control, Control, 1);
    Map *copies = KERNEL_ARRAY(target->maps, Map, map_count);
    for (size_t i = 0; i < map_count; i++)
        copies[i] = maps[i];
    KERNEL_ARRAY(block.frame.halt, uint, 2);
    return &block;
}

void *kernel_buffer(uint64_t *address, size_t bytes) {
    GpuBuffer device = gpu_buffer_create(test_gpu(), bytes, GPU_DEVICE_MEMORY, "a test");
    arrput(buffers, ((Mirrored){device, allocate_zeroed(1, device.size)}));
    *address = device.address;
    return arrlast(buffers).host;
}

void *kernel_queue(uint32_t queue, size_t item_bytes, uint32_t count) {
    assert_true(count <= QUEUE_ROOM);
    control->queue_counts[queue] = count;
    return kernel_buffer(&block.configurations->target.queue_items[queue], item_bytes * QUEUE_ROOM);
}

const Control *kernel_run(Kernel kernel, uint32_t groups) {
    Gpu *gpu = test_gpu();
    for (size_t i = 0; i < arrlenu(buffers); i++)
        gpu_write(gpu, gpu_place(&buffers[i].device, 0), buffers[i].host, buffers[i].device.size);
    GpuBatch *batch = gpu_batch_create(gpu, GPU_MAIN_QUEUE);
    gpu_batch_begin(batch, true, GPU_UNTIMED);
    gpu_batch_bind(batch, gpu_batch_uniforms(batch, &block, sizeof block.frame + sizeof(Uniforms)), 0);
    gpu_batch_arguments(batch, &(PassArguments){.index = kernel.index, .step = OWN_STEP}, sizeof(PassArguments));
    uint32_t variant = kernel.variant | (gpu->tuned_for_cpu ? VARIANT_CPU : 0);
    gpu_batch_dispatch(batch, gpu_kernel(gpu, gpu_shader(kernel.shader), variant, kernel.threads),
                       (uint32_t[]){groups, 1, 1});
    gpu_batch_submit(batch, NULL);
    gpu_batch_free(batch);
    for (size_t i = 0; i < arrlenu(buffers); i++)
        gpu_read(gpu, gpu_place(&buffers[i].device, 0), buffers[i].host, buffers[i].device.size);
    assert_string_equal(gpu->failure.message, "");
    return control;
}

uint64_t control_counter(const Control *control_block, CounterId id) {
    return (uint64_t)control_block->counters[id].y << 32 | control_block->counters[id].x;
}
