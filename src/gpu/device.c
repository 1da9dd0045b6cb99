#include "gpu/device.h"

#include "base/memory.h"
#include "base/system.h"
#include "base/text.h"
#include "gpu/buffer.h"
#include "gpu/kernel.h"

#include <math.h>

#define NO_DEVICE \
    "no Vulkan device was found. Without a GPU, install lavapipe: sudo apt-get install mesa-vulkan-drivers " \
    "(and check VK_DRIVER_FILES if it is set)"

bool gpu_check(Gpu *gpu, VkResult result, const char *call) {
    gpu->lost |= result == VK_ERROR_DEVICE_LOST;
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

static bool is_switched_on(const char *variable) {
    return text_equal(environment_variable(variable), "1");
}

// The loader hides drivers that are layered on another API from programs that do not ask for them.
static bool can_list_portability_drivers(void) {
    uint32_t count = 0;
    VkExtensionProperties *offered = NULL;
    vkEnumerateInstanceExtensionProperties(NULL, &count, NULL);
    arrsetlen(offered, count);
    bool can = vkEnumerateInstanceExtensionProperties(NULL, &count, offered) == VK_SUCCESS &&
               gpu_has_extension(offered, VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME);
    arrfree(offered);
    return can;
}

static bool create_instance(Gpu *gpu) {
    bool validate = is_switched_on("VSMSIM_VALIDATE"), portable = can_list_portability_drivers();
    const char *extensions[3];
    uint32_t extension_count = 0;
    if (portable)
        extensions[extension_count++] = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
    if (validate) {
        extensions[extension_count++] = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
        extensions[extension_count++] = VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME;
    }
    VkValidationFeaturesEXT features = {
        .sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
        .enabledValidationFeatureCount = 1,
        .pEnabledValidationFeatures =
            (VkValidationFeatureEnableEXT[]){VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT},
    };
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pNext = validate ? &features : NULL,
        .flags = portable ? VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR : 0,
        .pApplicationInfo = &(VkApplicationInfo){.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                                 .pApplicationName = "vsmsim",
                                                 .apiVersion = VK_API_VERSION_1_2},
        .enabledLayerCount = validate,
        .ppEnabledLayerNames = (const char *[]){"VK_LAYER_KHRONOS_validation"},
        .enabledExtensionCount = extension_count,
        .ppEnabledExtensionNames = extensions,
    };
    VkResult result = vkCreateInstance(&info, NULL, &gpu->instance);
    if (result == VK_ERROR_LAYER_NOT_PRESENT)
        return fail_system(&gpu->failure, "VSMSIM_VALIDATE needs the package vulkan-validationlayers");
    if (result != VK_SUCCESS)
        return fail_system(&gpu->failure, NO_DEVICE);
    return !validate || listen_to_validation(gpu);
}

// Returns an stb_ds array, or NULL after failing `gpu`.
static GpuAdapter *find_adapters(Gpu *gpu) {
    GpuAdapter *adapters = create_instance(gpu) ? gpu_find_adapters(gpu->instance) : NULL;
    if (!adapters && !gpu_failed(gpu))
        error_set(&gpu->failure, STATUS_SYSTEM_FAILED, NO_DEVICE);
    return adapters;
}

static void create_layouts(Gpu *gpu) {
    gpu->shader_stages = VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;
    VkDescriptorSetLayoutCreateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = 3,
        .pBindings =
            (VkDescriptorSetLayoutBinding[]){
                {0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1, gpu->shader_stages, NULL},
                {1, VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, GPU_MAX_HEAPS, gpu->shader_stages, NULL},
                {2, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1, gpu->shader_stages, NULL}},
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

static void take_adapter(Gpu *gpu, const GpuAdapter *adapter) {
    gpu->info = adapter->info;
    gpu->physical = adapter->physical;
    gpu->tuned_for_cpu = gpu->info.is_cpu && !is_switched_on("VSMSIM_GPU_VARIANTS");
    gpu->uses_side_queue = !gpu->tuned_for_cpu && (gpu->info.has_side_queue || gpu->info.is_cpu);
    gpu->info.has_slow_loads &= gpu->tuned_for_cpu;
    // Validation layers from before 2024 refuse the extension.
    gpu->info.can_reconverge &= !gpu->messenger;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical, &gpu->memory);
}

static void start_queue(Gpu *gpu, const GpuAdapter *adapter, GpuQueueId id) {
    GpuQueue *queue = &gpu->queues[id];
    uint32_t family = adapter->families[id];
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    .queueFamilyIndex = family};
    queue->family = family;
    queue->clock = (GpuClock){.timestamp_mask = UINT64_MAX >> (64 - adapter->timestamp_bits[id]),
                              .timestamp_period = adapter->timestamp_period};
    vkGetDeviceQueue(gpu->device, family, 0, &queue->handle);
    (void)GPU_CALL(gpu, vkCreateCommandPool, gpu->device, &pool, NULL, &queue->command_pool);
}

static void create_device(Gpu *gpu, const GpuAdapter *chosen) {
    take_adapter(gpu, chosen);
    const char *extensions[2];
    uint32_t extension_count = 0;
    if (gpu->info.can_reconverge)
        extensions[extension_count++] = RECONVERGENCE_EXTENSION;
    if (gpu->info.is_portability_subset)
        extensions[extension_count++] = PORTABILITY_SUBSET_EXTENSION;
    ReconvergenceFeatures reconvergence = {.sType = RECONVERGENCE_FEATURES_TYPE, .shaderMaximalReconvergence = VK_TRUE};
    VkDeviceQueueCreateInfo queues[GPU_QUEUES];
    const float priority = 1;
    for (GpuQueueId id = 0; id < GPU_QUEUES; id++)
        queues[id] = (VkDeviceQueueCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                               .queueFamilyIndex = chosen->families[id],
                                               .queueCount = 1,
                                               .pQueuePriorities = &priority};
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &(VkPhysicalDeviceVulkan12Features){.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                     .pNext = gpu->info.can_reconverge ? &reconvergence : NULL,
                                                     .bufferDeviceAddress = VK_TRUE,
                                                     .scalarBlockLayout = VK_TRUE,
                                                     .shaderBufferInt64Atomics = gpu->info.has_int64_atomics},
        .queueCreateInfoCount = gpu->info.has_side_queue ? GPU_QUEUES : 1,
        .pQueueCreateInfos = queues,
        .enabledExtensionCount = extension_count,
        .ppEnabledExtensionNames = extensions,
        .pEnabledFeatures = &(VkPhysicalDeviceFeatures){.shaderInt64 = gpu->info.has_int64_atomics,
                                                        .fragmentStoresAndAtomics = gpu->info.has_graphics,
                                                        .occlusionQueryPrecise = gpu->info.has_graphics,
                                                        .vertexPipelineStoresAndAtomics = gpu->info.has_graphics,
                                                        .shaderClipDistance = gpu->info.has_graphics},
    };
    if (!GPU_CALL(gpu, vkCreateDevice, gpu->physical, &info, NULL, &gpu->device))
        return;
    for (GpuQueueId id = 0; id < GPU_QUEUES; id++)
        start_queue(gpu, chosen, id);
    create_layouts(gpu);
    gpu_start_buffers(gpu);
}

GpuInfo *gpu_list(Error *error) {
    Gpu *gpu = NEW(Gpu);
    GpuAdapter *adapters = find_adapters(gpu);
    GpuInfo *list = NULL;
    for (size_t i = 0; i < arrlenu(adapters); i++)
        arrput(list, adapters[i].info);
    gpu_ok(gpu, error);
    arrfree(adapters);
    gpu_close(gpu);
    return list;
}

// 0 for no noise.
static bool read_noise_seed(uint32_t *seed, Error *error) {
    const char *text = environment_variable("VSMSIM_NOISE");
    double number = 0;
    if (text && *text && !(text_to_number(text, &number) && number >= 1 && number <= UINT32_MAX && !fmod(number, 1)))
        return fail_input(error, "VSMSIM_NOISE must be a whole number from 1, not '%s'", text);
    *seed = (uint32_t)number;
    return true;
}

Gpu *gpu_open(const char *choice, Error *error) {
    uint32_t noise_seed = 0;
    if (!read_noise_seed(&noise_seed, error))
        return NULL;
    Gpu *gpu = NEW(Gpu);
    gpu->noise_seed = noise_seed;
    GpuAdapter *adapters = find_adapters(gpu);
    const GpuAdapter *chosen = adapters ? gpu_choose_adapter(adapters, choice, &gpu->failure) : NULL;
    if (chosen)
        create_device(gpu, chosen);
    arrfree(adapters);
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
        gpu_end_buffers(gpu);
        vkDestroyPipelineLayout(gpu->device, gpu->pipeline_layout, NULL);
        vkDestroyDescriptorSetLayout(gpu->device, gpu->set_layout, NULL);
        for (GpuQueueId id = 0; id < GPU_QUEUES; id++)
            vkDestroyCommandPool(gpu->device, gpu->queues[id].command_pool, NULL);
        vkDestroyDevice(gpu->device, NULL);
    }
    if (gpu->messenger)
        ((PFN_vkDestroyDebugUtilsMessengerEXT)vkGetInstanceProcAddr(gpu->instance, "vkDestroyDebugUtilsMessengerEXT"))(
            gpu->instance, gpu->messenger, NULL);
    vkDestroyInstance(gpu->instance, NULL);
    free(gpu);
}
