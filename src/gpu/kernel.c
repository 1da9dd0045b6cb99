#include "gpu/kernel.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "old_lavapipe/wide_access.h"
#include "spirv/calls.h"

#include <string.h>

static VkResult create_module(const Gpu *gpu, Spirv code, VkShaderModule *module) {
    uint32_t *words = spirv_made_exact(code, (SpirvRequests){gpu->info.can_round_to_even, gpu->info.can_reconverge});
    // A software driver's groups take no turns, and SwiftShader would run out of memory on that loop all the same.
    if (gpu->tuned_for_cpu)
        spirv_redirect_calls(words, arrlenu(words), "take_turns", "run_group");
    if (gpu_heaps_read(&gpu->heaps)) {
        uint32_t *direct = words;
        words = spirv_with_wide_access((Spirv){direct, arrlenu(direct)});
        arrfree(direct);
    }
    VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = arrlenu(words) * sizeof *words,
                                     .pCode = words};
    VkResult result = vkCreateShaderModule(gpu->device, &info, NULL, module);
    arrfree(words);
    return result;
}

VkShaderModule gpu_exact_module(Gpu *gpu, Spirv code) {
    VkShaderModule module = VK_NULL_HANDLE;
    (void)GPU_CALL(gpu, create_module, gpu, code, &module);
    return module;
}

// Changes only the kernel, so it can run on any thread.
static void create_pipeline(void *context, size_t index) {
    const Gpu *gpu = context;
    GpuKernel *kernel = gpu->kernels[index];
    if (kernel->pipeline || gpu_failed(gpu))
        return;
    VkSpecializationInfo constants = {
        .mapEntryCount = 3,
        .pMapEntries = (VkSpecializationMapEntry[]){{0, 0, 4}, {1, 4, 4}, {2, 8, 4}},
        .dataSize = sizeof kernel->constants,
        .pData = kernel->constants,
    };
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,

                  .pName = "main",
                  .pSpecializationInfo = &constants},
        .layout = gpu->pipeline_layout,
    };
    kernel->result = create_module(gpu, kernel->code, &info.stage.module);
    if (kernel->result == VK_SUCCESS)
        kernel->result = vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &kernel->pipeline);
    vkDestroyShaderModule(gpu->device, info.stage.module, NULL);
}

const GpuKernel *gpu_kernel(Gpu *gpu, Spirv code, uint32_t variant, uint32_t group_size) {
    for (size_t i = 0; i < arrlenu(gpu->kernels); i++) {
        const GpuKernel *kernel = gpu->kernels[i];
        if (kernel->code.words == code.words && kernel->constants[0] == variant && kernel->constants[1] == group_size &&
            kernel->constants[2] == gpu_heaps_read(&gpu->heaps))
            return kernel;
    }
    GpuKernel *kernel = NEW(GpuKernel);
    *kernel = (GpuKernel){.code = code, .constants = {variant, group_size, gpu_heaps_read(&gpu->heaps)}};
    arrput(gpu->kernels, kernel);
    if (!gpu->rehearsing)
        create_pipeline(gpu, arrlenu(gpu->kernels) - 1);
    gpu_check(gpu, kernel->result, "vkCreateComputePipelines");
    return kernel;
}

Spirv gpu_keep_code(Gpu *gpu, Spirv code) {
    size_t bytes = code.count * sizeof *code.words;
    for (size_t i = 0; i < arrlenu(gpu->kept_code); i++)
        if (arrlenu(gpu->kept_code[i]) == code.count && memcmp(gpu->kept_code[i], code.words, bytes) == 0)
            return (Spirv){gpu->kept_code[i], code.count};
    uint32_t *copy = NULL;
    memcpy(arraddnptr(copy, code.count), code.words, bytes);
    arrput(gpu->kept_code, copy);
    return (Spirv){copy, code.count};
}

void gpu_start_rehearsal(Gpu *gpu) {
    gpu->rehearsing = true;
}

void gpu_end_rehearsal(Gpu *gpu) {
    gpu->rehearsing = false;
    slow_call_begin();
    parallel_for(arrlenu(gpu->kernels), create_pipeline, gpu);
    slow_call_end();
    for (size_t i = 0; i < arrlenu(gpu->kernels); i++)
        gpu_check(gpu, gpu->kernels[i]->result, "vkCreateComputePipelines");
}

void gpu_free_kernels(Gpu *gpu) {
    for (size_t i = 0; i < arrlenu(gpu->kept_code); i++)
        arrfree(gpu->kept_code[i]);
    arrfree(gpu->kept_code);
    for (size_t i = 0; i < arrlenu(gpu->kernels); i++) {
        vkDestroyPipeline(gpu->device, gpu->kernels[i]->pipeline, NULL);
        free(gpu->kernels[i]);
    }
    arrfree(gpu->kernels);
}
