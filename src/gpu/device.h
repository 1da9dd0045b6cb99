// A Vulkan device. Failures are sticky, as with stdio: after the first, calls do nothing and gpu_ok() tells why.
#pragma once

#include "base/error.h"
#include "gpu/heaps.h"

#include <stdint.h>
#include <vulkan/vulkan.h>

typedef struct {
    char name[VK_MAX_PHYSICAL_DEVICE_NAME_SIZE];
    char driver[VK_MAX_DRIVER_NAME_SIZE + VK_MAX_DRIVER_INFO_SIZE + 1];
    const char *kind;    // "discrete", "integrated", "virtual", "cpu" or "other"
    const char *missing; // a feature that we need and it lacks, or NULL
    uint64_t memory_bytes, max_buffer_bytes;
    uint32_t max_group_threads;
    bool is_cpu, has_wide_atomics, has_graphics;
    bool has_slow_loads; // see heaps.h
} GpuInfo;

typedef struct GpuKernel GpuKernel;

typedef struct {
    GpuInfo info;
    uint64_t allocated_bytes;
    Error failure; // status is STATUS_OK until something fails

    // For the other files of gpu/.
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    VkPhysicalDevice physical;
    VkPhysicalDeviceMemoryProperties memory;
    VkDevice device;
    VkQueue queue;
    VkCommandPool command_pool;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout pipeline_layout;
    VkShaderStageFlags shader_stages;
    double seconds_per_tick;
    GpuHeaps heaps;
    bool rehearsing;
    uint64_t first_tick;
    GpuKernel **kernels;  // stb_ds array
    uint32_t **kept_code; // likewise, and so is each module
} Gpu;

// Push constants that a dispatch may pass.
#define GPU_ARGUMENT_BYTES GPU_HEAP_ADDRESS_OFFSET

// Returns an stb_ds array, in Vulkan's order, or NULL when there is no device.
GpuInfo *gpu_list(Error *error);

// `choice` is part of a name or an index; NULL takes the fastest kind. With VSMSIM_VALIDATE=1 in the environment the
// validation layers run, and anything that they report is a failure.
Gpu *gpu_open(const char *choice, Error *error);
void gpu_close(Gpu *gpu);

bool gpu_ok(const Gpu *gpu, Error *error);

static inline bool gpu_failed(const Gpu *gpu) {
    return gpu->failure.status != STATUS_OK;
}

bool gpu_check(Gpu *gpu, VkResult result, const char *call);

// Makes a Vulkan call unless the device has failed. True if it succeeded.
#define GPU_CALL(gpu, function, ...) (!gpu_failed(gpu) && gpu_check(gpu, function(__VA_ARGS__), #function))
