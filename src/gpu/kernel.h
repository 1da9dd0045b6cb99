// Compute pipelines, made on first use and kept until the device closes.
#pragma once

#include "gpu/device.h"
#include "spirv/spirv.h"

typedef struct {
    const char *name; // the path below shaders/, such as "cull/nodes.comp"
    Spirv code;
} GpuShader;

struct GpuKernel {
    Spirv code;
    uint32_t constants[3]; // the variant, the group size, and the number of heaps read (old_lavapipe/heaps.h)
    VkPipeline pipeline;   // none during a rehearsal
    VkResult result;
};

// The shaders that the build embeds.
const GpuShader *gpu_shaders(size_t *count);
// `name` must exist.
Spirv gpu_shader(const char *name);

// A module whose arithmetic no driver may fuse or reorder (spirv/spirv.h). Destroy it with vkDestroyShaderModule().
VkShaderModule gpu_exact_module(Gpu *gpu, Spirv code);

// `variant` and `group_size` are specialization constants 0 and 1. `code` must outlive the device.
const GpuKernel *gpu_kernel(Gpu *gpu, Spirv code, uint32_t variant, uint32_t group_size);

// A copy that lasts as long as the device. Equal modules get the same copy, and so share their kernels.
Spirv gpu_keep_code(Gpu *gpu, Spirv code);

// Drivers compile slowly, and one kernel at a time. During a rehearsal new kernels are only noted, and dispatching them
// records nothing; its end builds them all in parallel. The rehearsed commands must not be submitted.
void gpu_start_rehearsal(Gpu *gpu);
void gpu_end_rehearsal(Gpu *gpu);

void gpu_free_kernels(Gpu *gpu);
