#include "gpu/adapter.h"

#include "base/maths.h"
#include "base/memory.h"
#include "base/system.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

#define MAX_DEVICES 64
// The allocator sorts by bytes, with a thread for each value.
#define NEEDED_GROUP_THREADS 256
// A driver may compute an offset into a buffer in 32 bits.
#define MAX_INDEXED_BYTES ((uint64_t)1 << 32)

// From slowest to fastest.
static const struct {
    VkPhysicalDeviceType type;
    const char *name;
} kinds[] = {{VK_PHYSICAL_DEVICE_TYPE_OTHER, "other"},
             {VK_PHYSICAL_DEVICE_TYPE_CPU, "cpu"},
             {VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU, "virtual"},
             {VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU, "integrated"},
             {VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, "discrete"}};

bool gpu_has_extension(const VkExtensionProperties *offered, const char *name) {
    for (size_t i = 0; i < arrlenu(offered); i++)
        if (strcmp(offered[i].extensionName, name) == 0)
            return true;
    return false;
}

static void examine_extensions(GpuAdapter *adapter) {
    GpuInfo *info = &adapter->info;
    uint32_t count = 0;
    VkExtensionProperties *offered = NULL;
    vkEnumerateDeviceExtensionProperties(adapter->physical, NULL, &count, NULL);
    arrsetlen(offered, count);
    if (vkEnumerateDeviceExtensionProperties(adapter->physical, NULL, &count, offered) != VK_SUCCESS)
        arrclear(offered);
    info->is_portability_subset = gpu_has_extension(offered, PORTABILITY_SUBSET_EXTENSION);
    if (gpu_has_extension(offered, RECONVERGENCE_EXTENSION)) {
        ReconvergenceFeatures features = {.sType = RECONVERGENCE_FEATURES_TYPE};
        vkGetPhysicalDeviceFeatures2(
            adapter->physical,
            &(VkPhysicalDeviceFeatures2){.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &features});
        info->can_reconverge = features.shaderMaximalReconvergence;
    }
    if (gpu_has_extension(offered, VK_EXT_PCI_BUS_INFO_EXTENSION_NAME)) {
        VkPhysicalDevicePCIBusInfoPropertiesEXT pci = {
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT};
        vkGetPhysicalDeviceProperties2(
            adapter->physical,
            &(VkPhysicalDeviceProperties2){.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &pci});
        snprintf(info->pci, sizeof info->pci, "%04x:%02x:%02x.%x", pci.pciDomain, pci.pciBus & 0xff,
                 pci.pciDevice & 0xff, pci.pciFunction & 0xf);
    }
    arrfree(offered);
}

static void write_uuid(char *text, const uint8_t bytes[VK_UUID_SIZE]) {
    for (size_t i = 0; i < VK_UUID_SIZE; i++)
        text += sprintf(text, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", bytes[i]);
}

static void examine_features(GpuAdapter *adapter, VkSubgroupFeatureFlags subgroup_operations) {
    const VkSubgroupFeatureFlags needed =
        VK_SUBGROUP_FEATURE_VOTE_BIT | VK_SUBGROUP_FEATURE_ARITHMETIC_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT;
    VkPhysicalDeviceVulkan12Features newer = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    VkPhysicalDeviceFeatures2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &newer};
    vkGetPhysicalDeviceFeatures2(adapter->physical, &all);
    GpuInfo *info = &adapter->info;
    info->has_int64_atomics = all.features.shaderInt64 && newer.shaderBufferInt64Atomics;
    info->has_graphics = all.features.fragmentStoresAndAtomics && all.features.shaderClipDistance &&
                         all.features.occlusionQueryPrecise && all.features.vertexPipelineStoresAndAtomics;
    info->missing = !newer.bufferDeviceAddress                       ? "bufferDeviceAddress"
                    : !newer.scalarBlockLayout                       ? "scalarBlockLayout"
                    : (subgroup_operations & needed) != needed       ? "subgroup votes, arithmetic and ballots"
                    : info->max_group_threads < NEEDED_GROUP_THREADS ? "groups of 256 threads"
                                                                     : NULL;
}

static bool is_usable(const VkQueueFamilyProperties *family) {
    return family->queueFlags & VK_QUEUE_COMPUTE_BIT && family->timestampValidBits;
}

// On the H100 two queues of the family that draws take turns, and are slower than one. So only another family will do.
static uint32_t side_family(const VkQueueFamilyProperties *families, uint32_t count, uint32_t main_family) {
    for (uint32_t i = 0; i < count; i++)
        if (i != main_family && is_usable(&families[i]))
            return i;
    return main_family;
}

// Prefers a family that can also draw.
static void examine_queues(GpuAdapter *adapter) {
    VkQueueFamilyProperties families[16];
    uint32_t count = COUNT_OF(families);
    vkGetPhysicalDeviceQueueFamilyProperties(adapter->physical, &count, families);
    bool computes = false, draws = false;
    for (uint32_t i = 0; i < count && !draws; i++) {
        if (!is_usable(&families[i]))
            continue;
        adapter->families[GPU_MAIN_QUEUE] = i;
        computes = true;
        draws = families[i].queueFlags & VK_QUEUE_GRAPHICS_BIT;
    }
    adapter->families[GPU_SIDE_QUEUE] = side_family(families, count, adapter->families[GPU_MAIN_QUEUE]);
    adapter->info.has_side_queue = adapter->families[GPU_SIDE_QUEUE] != adapter->families[GPU_MAIN_QUEUE];
    adapter->info.has_graphics &= draws;
    for (GpuQueueId id = 0; computes && id < GPU_QUEUES; id++)
        adapter->timestamp_bits[id] = families[adapter->families[id]].timestampValidBits;
    if (!computes)
        adapter->info.missing = "a compute queue with timestamps";
}

// lavapipe's driver version says nothing, but its description starts with "Mesa 22.3.6".
static bool is_old_lavapipe(const VkPhysicalDeviceVulkan12Properties *properties) {
    return properties->driverID == VK_DRIVER_ID_MESA_LLVMPIPE && strverscmp(properties->driverInfo, "Mesa 23.2") < 0;
}

static GpuAdapter examine(VkPhysicalDevice physical) {
    GpuAdapter adapter = {.physical = physical};
    GpuInfo *info = &adapter.info;
    VkPhysicalDeviceVulkan12Properties v12 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
    VkPhysicalDeviceVulkan11Properties v11 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES,
                                              .pNext = &v12};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &v11};
    vkGetPhysicalDeviceProperties(physical, &all.properties);
    memcpy(info->name, all.properties.deviceName, sizeof info->name);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].type == all.properties.deviceType)
            adapter.speed = i;
    info->kind = kinds[adapter.speed].name;
    info->is_cpu = all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    if (all.properties.apiVersion < VK_API_VERSION_1_2) {
        info->missing = "Vulkan 1.2";
        return adapter;
    }
    vkGetPhysicalDeviceProperties2(physical, &all);
    snprintf(info->driver, sizeof info->driver, "%s %s", v12.driverName, v12.driverInfo);
    info->has_slow_loads = is_old_lavapipe(&v12);
    info->can_round_to_even = v12.shaderRoundingModeRTEFloat32;
    write_uuid(info->uuid, v11.deviceUUID);
    info->max_buffer_bytes = MIN(v11.maxMemoryAllocationSize, MAX_INDEXED_BYTES);
    info->max_uniform_bytes = MIN(all.properties.limits.maxUniformBufferRange, 65536);
    info->max_group_threads = all.properties.limits.maxComputeWorkGroupInvocations;
    adapter.timestamp_period = all.properties.limits.timestampPeriod * 1e-9;
    examine_features(&adapter, v11.subgroupSupportedOperations);
    examine_queues(&adapter);
    examine_extensions(&adapter);

    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(physical, &memory);
    for (uint32_t i = 0; i < memory.memoryHeapCount; i++)
        if (memory.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
            info->memory_bytes = MAX(info->memory_bytes, memory.memoryHeaps[i].size);
    // CPU drivers report a token heap and allocate from the process.
    if (info->is_cpu)
        info->memory_bytes = system_memory_bytes();
    return adapter;
}

GpuAdapter *gpu_find_adapters(VkInstance instance) {
    VkPhysicalDevice devices[MAX_DEVICES];
    uint32_t count = COUNT_OF(devices);
    if (vkEnumeratePhysicalDevices(instance, &count, devices) < 0)
        return NULL;
    GpuAdapter *adapters = NULL;
    for (uint32_t i = 0; i < count; i++)
        arrput(adapters, examine(devices[i]));
    return adapters;
}

// nvidia-smi puts "GPU-" before a UUID, and gives a PCI domain eight digits.
bool gpu_is_meant(const GpuInfo *info, size_t index, const char *choice) {
    char *end = NULL;
    unsigned long number = strtoul(choice, &end, 10);
    // A larger number, such as 4090, is part of a name.
    if (end != choice && !*end && number < MAX_DEVICES)
        return number == index;
    const char *uuid = choice + (text_starts_with(choice, "GPU-") ? strlen("GPU-") : 0);
    bool by_address =
        *info->pci && text_ends_with(choice, info->pci) && strspn(choice, "0") >= strlen(choice) - strlen(info->pci);
    return by_address || strcasecmp(uuid, info->uuid) == 0 || strcasestr(info->name, choice);
}

const GpuAdapter *gpu_choose_adapter(const GpuAdapter *adapters, const char *choice, Error *error) {
    const GpuAdapter *best = NULL;
    for (size_t i = 0; i < arrlenu(adapters); i++) {
        const GpuAdapter *other = &adapters[i];
        if (choice && !gpu_is_meant(&other->info, i, choice))
            continue;
        if (!best || (!other->info.missing && (best->info.missing || other->speed > best->speed)))
            best = other;
    }
    if (best && !best->info.missing)
        return best;
    if (best)
        error_set(error, STATUS_SYSTEM_FAILED, "%s lacks %s; lavapipe (package mesa-vulkan-drivers) has it",
                  best->info.name, best->info.missing);
    else
        error_set(error, STATUS_SYSTEM_FAILED, "no Vulkan device matches '%s'; `vsmsim devices` lists them", choice);
    return NULL;
}
