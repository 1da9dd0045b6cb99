#include "vsm/commands.h"

#include "vsm/frame.h"
#include "vsm/units.h"

_Static_assert(sizeof(PassArguments) <= GPU_ARGUMENT_BYTES, "the heaps' addresses follow");

uint32_t dispatch_variant(const Dispatch *dispatch) {
    const TargetSet *set = dispatch->pass->set;
    const Gpu *gpu = set->gpu;
    return dispatch->pass->variant | dispatch->variant | flag_if(set->for_cameras, VARIANT_CAMERA) |
           flag_if(configuration_count(set) > 1, VARIANT_MANY) | flag_if(gpu->tuned_for_cpu, VARIANT_CPU) |
           flag_if(gpu->tuned_for_cpu || gpu->info.can_reconverge, VARIANT_RECONVERGES);
}

void dispatch_record(const Frame *frame, const Dispatch *dispatch, uint32_t step) {
    const Pass *pass = dispatch->pass;
    GpuBatch *batch = frame->targets[pass->set->index].batch;
    PassArguments arguments = {.configurations = dispatch->list,
                               .round = pass->round,
                               .index = pass->index + dispatch->index,
                               .queue = pass->size.queue,
                               .step = step,
                               .counter_base = pass->bank.first_sum - pass->bank.first_counter,
                               .counter_stride = pass->bank.stride};
    if (dispatch->after_barrier)
        gpu_batch_barrier(batch);
    gpu_batch_pass(batch, pass->shader);
    gpu_batch_bind(batch, frame->targets[pass->set->index].handle, dispatch->own_uniforms);
    if (pass->record) {
        pass->record(pass, frame, arguments);
        return;
    }
    Spirv code = dispatch->code.words ? dispatch->code : gpu_shader(pass->shader);
    const GpuKernel *kernel = gpu_kernel(pass->set->gpu, code, dispatch_variant(dispatch), pass->threads);
    if (dispatch->indirect.handle) {
        gpu_batch_arguments(batch, &arguments, sizeof arguments);
        gpu_batch_dispatch_indirect(batch, kernel, dispatch->indirect);
        return;
    }
    // More columns than Vulkan promises take several dispatches.
    for (; arguments.first < dispatch->columns; arguments.first += MAX_GROUPS) {
        uint32_t columns = MIN(dispatch->columns - arguments.first, MAX_GROUPS);
        gpu_batch_arguments(batch, &arguments, sizeof arguments);
        gpu_batch_dispatch(batch, kernel, (uint32_t[]){columns, dispatch->rows, dispatch->configurations});
    }
}
