#include "gpu/device.h"

#include "base/maths.h"
#include "base/memory.h"
#include "gpu/buffer.h"
#include "gpu/kernel.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define NO_DEVICE \
    "no Vulkan device was found. Without a GPU, install lavapipe: sudo apt-get install mesa-vulkan-drivers " \
    "(and check VK_DRIVER_FILES if it is set)"

// From slowest to fastest.
static const struct {
    VkPhysicalDeviceType type;
    const char *name;
} kinds[] = {{VK_PHYSICAL_DEVICE_TYPE_OTHER, "other"},
             {VK_PHYSICAL_DEVICE_TYPE_CPU, "cpu"},
             {VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU, "virtual"},
             {VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU, "integrated"},
             {VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, "discrete"}};

typedef struct {
    VkPhysicalDevice physical;
    GpuInfo info;
    size_t speed; // index in `kinds`
    uint32_t queue_family;
    double seconds_per_tick;
} Candidate;

bool gpu_check(Gpu *gpu, VkResult result, const char *call) {
    if (result == VK_SUCCESS || gpu_failed(gpu))
        return !gpu_failed(gpu);
    const char *cause = result == VK_ERROR_DEVICE_LOST            ? "the device was lost"
                        : result == VK_ERROR_OUT_OF_DEVICE_MEMORY ? "the device is out of memory"
                        : result == VK_ERROR_OUT_OF_HOST_MEMORY   ? "out of memory"
                                                                  : "the Vulkan driver failed";
    return fail_system(&gpu->failure, "%s (%s returned %d)", cause, call, result);
}

bool gpu_ok(const Gpu *gpu, Error *error) {
    if (gpu_failed(gpu))
        *error = gpu->failure;
    return !gpu_failed(gpu);
}

static VKAPI_ATTR VkBool32 VKAPI_CALL on_validation_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                            VkDebugUtilsMessageTypeFlagsEXT type,
                                                            const VkDebugUtilsMessengerCallbackDataEXT *data,
                                                            void *context) {
    (void)severity, (void)type;
    Gpu *gpu = context;
    if (!gpu_failed(gpu))
        error_set(&gpu->failure, STATUS_SYSTEM_FAILED, "Vulkan validation: %s", data->pMessage);
    return VK_FALSE;
}

static bool listen_to_validation(Gpu *gpu) {
    VkDebugUtilsMessengerCreateInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = on_validation_message,
        .pUserData = gpu,
    };
    PFN_vkCreateDebugUtilsMessengerEXT create_messenger =
        (PFN_vkCreateDebugUtilsMessengerEXT)vkGetInstanceProcAddr(gpu->instance, "vkCreateDebugUtilsMessengerEXT");
    return GPU_CALL(gpu, create_messenger, gpu->instance, &info, NULL, &gpu->messenger);
}

static bool create_instance(Gpu *gpu) {
    const char *wish = getenv("VSMSIM_VALIDATE");
    bool validate = wish && strcmp(wish, "1") == 0;
    VkValidationFeaturesEXT features = {
        .sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
        .enabledValidationFeatureCount = 1,
        .pEnabledValidationFeatures =
            (VkValidationFeatureEnableEXT[]){VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT},
    };
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pNext = validate ? &features : NULL,
        .pApplicationInfo = &(VkApplicationInfo){.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                                 .pApplicationName = "vsmsim",
                                                 .apiVersion = VK_API_VERSION_1_2},
        .enabledLayerCount = validate,
        .ppEnabledLayerNames = (const char *[]){"VK_LAYER_KHRONOS_validation"},
        .enabledExtensionCount = validate ? 2 : 0,
        .ppEnabledExtensionNames =
            (const char *[]){VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME},
    };
    VkResult result = vkCreateInstance(&info, NULL, &gpu->instance);
    if (result == VK_ERROR_LAYER_NOT_PRESENT)
        return fail_system(&gpu->failure, "VSMSIM_VALIDATE needs the package vulkan-validationlayers");
    if (result != VK_SUCCESS)
        return fail_system(&gpu->failure, NO_DEVICE);
    return !validate || listen_to_validation(gpu);
}

static void examine_features(Candidate *candidate, VkSubgroupFeatureFlags subgroup_operations) {
    const VkSubgroupFeatureFlags needed =
        VK_SUBGROUP_FEATURE_VOTE_BIT | VK_SUBGROUP_FEATURE_ARITHMETIC_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT;
    VkPhysicalDeviceVulkan12Features newer = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    VkPhysicalDeviceFeatures2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &newer};
    vkGetPhysicalDeviceFeatures2(candidate->physical, &all);
    GpuInfo *info = &candidate->info;
    info->has_wide_atomics = all.features.shaderInt64 && newer.shaderBufferInt64Atomics;
    info->has_graphics = all.features.fragmentStoresAndAtomics && all.features.shaderClipDistance &&
                         all.features.occlusionQueryPrecise && all.features.vertexPipelineStoresAndAtomics;
    info->missing = !newer.bufferDeviceAddress                 ? "bufferDeviceAddress"
                    : !newer.scalarBlockLayout                 ? "scalarBlockLayout"
                    : (subgroup_operations & needed) != needed ? "subgroup votes, arithmetic and ballots"
                                                               : NULL;
}

// Prefers a family that can also draw.
static void examine_queues(Candidate *candidate) {
    VkQueueFamilyProperties families[16];
    uint32_t count = COUNT_OF(families);
    vkGetPhysicalDeviceQueueFamilyProperties(candidate->physical, &count, families);
    bool computes = false, draws = false;
    for (uint32_t i = 0; i < count && !draws; i++) {
        if (!(families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) || !families[i].timestampValidBits)
            continue;
        candidate->queue_family = i;
        computes = true;
        draws = families[i].queueFlags & VK_QUEUE_GRAPHICS_BIT;
    }
    candidate->info.has_graphics &= draws;
    if (!computes)
        candidate->info.missing = "a compute queue with timestamps";
}

// lavapipe's driver version says nothing, but its description starts with "Mesa 22.3.6".
static bool is_old_lavapipe(const VkPhysicalDeviceVulkan12Properties *properties) {
    return properties->driverID == VK_DRIVER_ID_MESA_LLVMPIPE && strverscmp(properties->driverInfo, "Mesa 23.2") < 0;
}

static Candidate examine(VkPhysicalDevice physical) {
    Candidate candidate = {.physical = physical};
    GpuInfo *info = &candidate.info;
    VkPhysicalDeviceVulkan12Properties v12 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
    VkPhysicalDeviceVulkan11Properties v11 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES,
                                              .pNext = &v12};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &v11};
    vkGetPhysicalDeviceProperties(physical, &all.properties);
    memcpy(info->name, all.properties.deviceName, sizeof info->name);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].type == all.properties.deviceType)
            candidate.speed = i;
    info->kind = kinds[candidate.speed].name;
    info->is_cpu = all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    if (all.properties.apiVersion < VK_API_VERSION_1_2) {
        info->missing = "Vulkan 1.2";
        return candidate;
    }
    vkGetPhysicalDeviceProperties2(physical, &all);
    snprintf(info->driver, sizeof info->driver, "%s %s", v12.driverName, v12.driverInfo);
    info->has_slow_loads = is_old_lavapipe(&v12);
    info->max_buffer_bytes = v11.maxMemoryAllocationSize;
    info->max_group_threads = all.properties.limits.maxComputeWorkGroupInvocations;
    candidate.seconds_per_tick = all.properties.limits.timestampPeriod * 1e-9;
    examine_features(&candidate, v11.subgroupSupportedOperations);
    examine_queues(&candidate);

    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(physical, &memory);
    for (uint32_t i = 0; i < memory.memoryHeapCount; i++)
        if (memory.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
            info->memory_bytes = MAX(info->memory_bytes, memory.memoryHeaps[i].size);
    // CPU drivers report a token heap and allocate from the process.
    if (info->is_cpu)
        info->memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    return candidate;
}

// Returns an stb_ds array, or NULL after failing `gpu`.
static Candidate *find_candidates(Gpu *gpu) {
    VkPhysicalDevice devices[64];
    uint32_t count = COUNT_OF(devices);
    if (!create_instance(gpu))
        return NULL;
    if (vkEnumeratePhysicalDevices(gpu->instance, &count, devices) < 0 || count == 0) {
        error_set(&gpu->failure, STATUS_SYSTEM_FAILED, NO_DEVICE);
        return NULL;
    }
    Candidate *candidates = NULL;
    for (uint32_t i = 0; i < count; i++)
        arrput(candidates, examine(devices[i]));
    return candidates;
}

static const Candidate *choose(Gpu *gpu, const Candidate *candidates, const char *choice) {
    char *end = NULL;
    unsigned long index = choice ? strtoul(choice, &end, 10) : 0;
    // A larger number, such as 4090, is part of a name.
    bool by_index = choice && end != choice && !*end && index < 64;
    const Candidate *best = NULL;
    for (size_t i = 0; i < arrlenu(candidates); i++) {
        const Candidate *other = &candidates[i];
        if (choice && (by_index ? i != index : !strcasestr(other->info.name, choice)))
            continue;
        if (!best || (!other->info.missing && (best->info.missing || other->speed > best->speed)))
            best = other;
    }
    if (!best)
        error_set(&gpu->failure, STATUS_SYSTEM_FAILED, "no Vulkan device matches '%s'; `vsmsim devices` lists them",
                  choice);
    else if (best->info.missing)
        error_set(&gpu->failure, STATUS_SYSTEM_FAILED, "%s lacks %s; lavapipe (package mesa-vulkan-drivers) has it",
                  best->info.name, best->info.missing);
    return gpu_failed(gpu) ? NULL : best;
}

static void create_layouts(Gpu *gpu) {
    gpu->shader_stages = VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;
    VkDescriptorSetLayoutCreateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = 2,
        .pBindings =
            (VkDescriptorSetLayoutBinding[]){
                {0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1, gpu->shader_stages, NULL},
                {1, VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, GPU_MAX_HEAPS, gpu->shader_stages, NULL}},
    };
    VkPipelineLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &gpu->set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges =
            &(VkPushConstantRange){gpu->shader_stages, 0, GPU_ARGUMENT_BYTES + sizeof gpu->heaps.addresses},
    };
    (void)(GPU_CALL(gpu, vkCreateDescriptorSetLayout, gpu->device, &set, NULL, &gpu->set_layout) &&
           GPU_CALL(gpu, vkCreatePipelineLayout, gpu->device, &layout, NULL, &gpu->pipeline_layout));
}

static void create_device(Gpu *gpu, const Candidate *chosen) {
    gpu->info = chosen->info;
    gpu->physical = chosen->physical;
    gpu->seconds_per_tick = chosen->seconds_per_tick;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical, &gpu->memory);
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &(VkPhysicalDeviceVulkan12Features){.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                     .bufferDeviceAddress = VK_TRUE,
                                                     .scalarBlockLayout = VK_TRUE,
                                                     .shaderBufferInt64Atomics = gpu->info.has_wide_atomics},
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &(VkDeviceQueueCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                                        .queueFamilyIndex = chosen->queue_family,
                                                        .queueCount = 1,
                                                        .pQueuePriorities = (float[]){1}},
        .pEnabledFeatures = &(VkPhysicalDeviceFeatures){.shaderInt64 = gpu->info.has_wide_atomics,
                                                        .fragmentStoresAndAtomics = gpu->info.has_graphics,
                                                        .occlusionQueryPrecise = gpu->info.has_graphics,
                                                        .vertexPipelineStoresAndAtomics = gpu->info.has_graphics,
                                                        .shaderClipDistance = gpu->info.has_graphics},
    };
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    .queueFamilyIndex = chosen->queue_family};
    if (!GPU_CALL(gpu, vkCreateDevice, gpu->physical, &info, NULL, &gpu->device))
        return;
    vkGetDeviceQueue(gpu->device, chosen->queue_family, 0, &gpu->queue);
    if (GPU_CALL(gpu, vkCreateCommandPool, gpu->device, &pool, NULL, &gpu->command_pool))
        create_layouts(gpu);
    gpu_start_heaps(gpu);
}

GpuInfo *gpu_list(Error *error) {
    Gpu *gpu = NEW(Gpu);
    Candidate *candidates = find_candidates(gpu);
    GpuInfo *list = NULL;
    for (size_t i = 0; i < arrlenu(candidates); i++)
        arrput(list, candidates[i].info);
    gpu_ok(gpu, error);
    arrfree(candidates);
    gpu_close(gpu);
    return list;
}

Gpu *gpu_open(const char *choice, Error *error) {
    Gpu *gpu = NEW(Gpu);
    Candidate *candidates = find_candidates(gpu);
    const Candidate *chosen = candidates ? choose(gpu, candidates, choice) : NULL;
    if (chosen)
        create_device(gpu, chosen);
    arrfree(candidates);
    if (gpu_ok(gpu, error))
        return gpu;
    gpu_close(gpu);
    return NULL;
}

void gpu_close(Gpu *gpu) {
    if (!gpu)
        return;
    if (gpu->device) {
        vkDeviceWaitIdle(gpu->device);
        gpu_free_kernels(gpu);
        gpu_free_heaps(gpu);
        vkDestroyPipelineLayout(gpu->device, gpu->pipeline_layout, NULL);
        vkDestroyDescriptorSetLayout(gpu->device, gpu->set_layout, NULL);
        vkDestroyCommandPool(gpu->device, gpu->command_pool, NULL);
        vkDestroyDevice(gpu->device, NULL);
    }
    if (gpu->messenger)
        ((PFN_vkDestroyDebugUtilsMessengerEXT)vkGetInstanceProcAddr(gpu->instance, "vkDestroyDebugUtilsMessengerEXT"))(
            gpu->instance, gpu->messenger, NULL);
    vkDestroyInstance(gpu->instance, NULL);
    free(gpu);
}
