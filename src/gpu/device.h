// A Vulkan device. Failures are sticky, as with stdio: after the first, calls do nothing and gpu_ok() tells why.
#pragma once

#include "gpu/adapter.h"
#include "old_lavapipe/heaps.h"

// A queue's timestamps wrap around, so time is summed from one to the next.
typedef struct {
    uint64_t timestamp_mask, last_timestamp, elapsed_periods;
    double timestamp_period; // seconds
    bool started;
} GpuClock;

typedef struct {
    VkQueue handle;
    VkCommandPool command_pool;
    uint32_t family;
    GpuClock clock;
} GpuQueue;

// Device memory that buffers share. It outlives them, for those of the next replay.
typedef struct {
    VkDeviceMemory memory;
    uint64_t size;
    Ranges space; // in bytes
} GpuBlock;

typedef struct GpuBuffer GpuBuffer;
typedef struct GpuKernel GpuKernel;

typedef struct {
    GpuInfo info;
    bool tuned_for_cpu;   // shaders take their variants and group sizes for software drivers
    bool uses_side_queue; // a software driver that stands in for a GPU does, although it has only the one
    uint32_t noise_seed;  // unless 0, memory whose contents are undefined is filled with noise
    uint64_t allocated_bytes;
    Error failure; // status is STATUS_OK until something fails
    bool lost;     // the driver has reset the device, and may do so again if it gets the same work

    // For the other files of gpu/.
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    VkPhysicalDevice physical;
    VkPhysicalDeviceMemoryProperties memory;
    VkDevice device;
    GpuQueue queues[GPU_QUEUES];
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout pipeline_layout;
    VkShaderStageFlags shader_stages;
    GpuBuffer *noise; // with a seed, random words to copy from
    uint64_t noise_state;
    GpuHeaps heaps;
    GpuBlock **blocks; // stb_ds array
    bool rehearsing;
    GpuKernel **kernels;  // stb_ds array
    uint32_t **kept_code; // likewise, and so is each module
} Gpu;

// Push constants that a dispatch may pass.
#define GPU_ARGUMENT_BYTES GPU_HEAP_ADDRESS_OFFSET

// Returns an stb_ds array, in Vulkan's order, or NULL when there is no device.
GpuInfo *gpu_list(Error *error);

// `choice` is as for gpu_choose_adapter(). It follows VSMSIM_VALIDATE, VSMSIM_NOISE and VSMSIM_GPU_VARIANTS in the
// environment, which docs/drivers.md explains.
Gpu *gpu_open(const char *choice, Error *error);
void gpu_close(Gpu *gpu);

bool gpu_ok(const Gpu *gpu, Error *error);

static inline bool gpu_failed(const Gpu *gpu) {
    return gpu->failure.status != STATUS_OK;
}

bool gpu_check(Gpu *gpu, VkResult result, const char *call);

// Makes a Vulkan call unless the device has failed. True if it succeeded.
#define GPU_CALL(gpu, function, ...) (!gpu_failed(gpu) && gpu_check(gpu, function(__VA_ARGS__), #function))
