// What a physical device offers, and which one a user's choice means.
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <vulkan/vulkan.h>

typedef struct {
    char name[VK_MAX_PHYSICAL_DEVICE_NAME_SIZE];
    char driver[VK_MAX_DRIVER_NAME_SIZE + VK_MAX_DRIVER_INFO_SIZE + 1];
    char uuid[37];       // 8-4-4-4-12 hex digits
    char pci[20];        // domain:bus:device.function, or empty if the driver does not say
    const char *kind;    // "discrete", "integrated", "virtual", "cpu" or "other"
    const char *missing; // a feature that we need and it lacks, or NULL
    uint64_t memory_bytes, max_buffer_bytes;
    uint32_t max_group_threads, max_uniform_bytes;
    bool is_cpu, has_int64_atomics, has_graphics, has_side_queue;
    bool has_slow_loads;        // see old_lavapipe/heaps.h
    bool can_round_to_even;     // shaders may ask for round-to-nearest-even
    bool can_reconverge;        // they may ask for a subgroup's threads to meet again after a branch
    bool is_portability_subset; // layered on another API, as MoltenVK is
} GpuInfo;

// The side queue only computes, and runs beside the main one. On a device that has no other, it is the main one.
typedef enum { GPU_MAIN_QUEUE, GPU_SIDE_QUEUE, GPU_QUEUES } GpuQueueId;

typedef struct {
    VkPhysicalDevice physical;
    GpuInfo info;
    size_t speed; // a rank of its kind
    uint32_t families[GPU_QUEUES];
    uint32_t timestamp_bits[GPU_QUEUES]; // how many bits of a timestamp count
    double timestamp_period;             // seconds
} GpuAdapter;

// From the Vulkan registry. Debian 12's headers lack the first extension, and hide the second as a beta.
#define RECONVERGENCE_EXTENSION "VK_KHR_shader_maximal_reconvergence"
#define PORTABILITY_SUBSET_EXTENSION "VK_KHR_portability_subset"
#define RECONVERGENCE_FEATURES_TYPE ((VkStructureType)1000434000)

typedef struct {
    VkStructureType sType;
    void *pNext;
    VkBool32 shaderMaximalReconvergence;
} ReconvergenceFeatures;

// The entries are an stb_ds array.
bool gpu_has_extension(const VkExtensionProperties *offered, const char *name);

// Returns an stb_ds array, in Vulkan's order; NULL if there is no device.
GpuAdapter *gpu_find_adapters(VkInstance instance);
// `choice` is an index, a UUID, a PCI address or part of a name.
bool gpu_is_meant(const GpuInfo *info, size_t index, const char *choice);
// The fastest kind among those that `choice` means, or among all if it is NULL.
const GpuAdapter *gpu_choose_adapter(const GpuAdapter *adapters, const char *choice, Error *error);
