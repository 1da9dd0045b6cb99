#include "support/kernel.h"

#include "vsm/rules.h"

static RasterTarget canvas;
static Pass pass;

// The test works on `host`, which is copied to the device and back around the run.
typedef struct {
    GpuBuffer device;
    void *host;
} Mirrored;

static Mirrored *buffers; // stb_ds array

static void kernel_end(void) {
    for (size_t i = 0; i < arrlenu(buffers); i++) {
        gpu_buffer_free(canvas.gpu, &buffers[i].device);
        free(buffers[i].host);
    }
    arrfree(buffers);
    gpu_batch_free(pass.batch);
    canvas_free(&canvas);
}

Pass *kernel_begin(uint32_t slots, const Map *maps, size_t map_count) {
    Gpu *gpu = test_gpu();
    if (pass.batch)
        kernel_end();
    else
        atexit(kernel_end);
    canvas = canvas_create(gpu, PHASE_SHADOWS);
    canvas.slot_count = slots;
    pass = pass_plan(gpu_batch_create(gpu), &canvas, maps, map_count);
    gpu_batch_begin(pass.batch, true, GPU_UNTIMED);
    pass_begin(&pass, true);
    Settings defaults = settings_defaults();
    pass.uniforms.rules = rules_of(&defaults, true);
    KERNEL_ARRAY(pass.uniforms.halt, uint, 1);
    return &pass;
}

void *kernel_buffer(uint64_t *address, size_t bytes) {
    GpuBuffer device = gpu_buffer_create(canvas.gpu, bytes, GPU_DEVICE_MEMORY, "a test");
    arrput(buffers, ((Mirrored){device, allocate_zeroed(1, device.size)}));
    *address = device.address;
    return arrlast(buffers).host;
}

void *kernel_queue(uint32_t queue, size_t item_bytes, uint32_t count) {
    assert_true(count <= canvas.capacities[queue]);
    ((Control *)pass.control.host)->queues[queue].count = count;
    return kernel_buffer(&pass.uniforms.target.queue_items[queue], item_bytes * canvas.capacities[queue]);
}

const Control *kernel_run(Kernel kernel, uint32_t groups) {
    for (size_t i = 0; i < arrlenu(buffers); i++)
        gpu_write(canvas.gpu, gpu_place(&buffers[i].device, 0), buffers[i].host, buffers[i].device.size);
    pass_rebind(&pass);
    pass_each_group(&pass, kernel, groups);
    gpu_batch_barrier(pass.batch);
    pass_read_back(&pass);
    gpu_batch_submit(pass.batch);
    gpu_batch_wait(pass.batch);
    for (size_t i = 0; i < arrlenu(buffers); i++)
        gpu_read(canvas.gpu, gpu_place(&buffers[i].device, 0), buffers[i].host, buffers[i].device.size);
    assert_string_equal(canvas.gpu->failure.message, "");
    return pass.result;
}

uint64_t control_counter(const Control *control, CounterId id) {
    uint64_t sum = 0;
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++)
        sum += (uint64_t)control->counters[bank][id].y << 32 | control->counters[bank][id].x;
    return sum;
}
