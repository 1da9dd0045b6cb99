// Preloaded between the program and the Vulkan loader, to stand for drivers that differ as the specification allows.
//   MOCK_ROUND_TO_ZERO=1   shaders round towards zero
//   MOCK_TICK_BITS=N       timestamps have N bits, and wrap just after the first
//   MOCK_BUFFER_BYTES=N    the largest allocation
//   MOCK_PCI=1             the device is at 0000:3b:00.0
//   MOCK_SUBSET=1          it is a portability subset, and refuses a program that does not say that it knows
//   MOCK_MODULES=PATH      the first shader module is saved there
#include <dlfcn.h>
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#define REAL(function) ((PFN_##function)dlsym(RTLD_NEXT, #function))
#define SUBSET "VK_KHR_portability_subset"

static uint64_t number(const char *variable) {
    const char *text = getenv(variable);
    return text ? strtoull(text, NULL, 10) : 0;
}

// A software driver starts its threads in these two calls, and they inherit the caller's rounding.
VkResult vkEnumeratePhysicalDevices(VkInstance instance, uint32_t *pPhysicalDeviceCount,
                                    VkPhysicalDevice *pPhysicalDevices) {
    fesetround(number("MOCK_ROUND_TO_ZERO") ? FE_TOWARDZERO : FE_TONEAREST);
    VkResult result = REAL(vkEnumeratePhysicalDevices)(instance, pPhysicalDeviceCount, pPhysicalDevices);
    fesetround(FE_TONEAREST);
    return result;
}

VkResult vkCreateDevice(VkPhysicalDevice physicalDevice, const VkDeviceCreateInfo *pCreateInfo,
                        const VkAllocationCallbacks *pAllocator, VkDevice *pDevice) {
    VkDeviceCreateInfo info = *pCreateInfo;
    if (number("MOCK_SUBSET") && (!info.enabledExtensionCount ||
                                  strcmp(info.ppEnabledExtensionNames[--info.enabledExtensionCount], SUBSET) != 0))
        return VK_ERROR_INITIALIZATION_FAILED;
    fesetround(number("MOCK_ROUND_TO_ZERO") ? FE_TOWARDZERO : FE_TONEAREST);
    VkResult result = REAL(vkCreateDevice)(physicalDevice, &info, pAllocator, pDevice);
    fesetround(FE_TONEAREST);
    return result;
}

VkResult vkEnumerateDeviceExtensionProperties(VkPhysicalDevice physicalDevice, const char *pLayerName,
                                              uint32_t *pPropertyCount, VkExtensionProperties *pProperties) {
    VkResult result =
        REAL(vkEnumerateDeviceExtensionProperties)(physicalDevice, pLayerName, pPropertyCount, pProperties);
    const char *added = number("MOCK_SUBSET") ? SUBSET : number("MOCK_PCI") ? VK_EXT_PCI_BUS_INFO_EXTENSION_NAME : NULL;
    if (pProperties && added)
        snprintf(pProperties->extensionName, sizeof pProperties->extensionName, "%s", added);
    return result;
}

void vkGetPhysicalDeviceProperties2(VkPhysicalDevice physicalDevice, VkPhysicalDeviceProperties2 *pProperties) {
    REAL(vkGetPhysicalDeviceProperties2)(physicalDevice, pProperties);
    for (VkBaseOutStructure *next = pProperties->pNext; next; next = next->pNext) {
        if (next->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES && number("MOCK_BUFFER_BYTES"))
            ((VkPhysicalDeviceVulkan11Properties *)next)->maxMemoryAllocationSize = number("MOCK_BUFFER_BYTES");
        if (next->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT)
            ((VkPhysicalDevicePCIBusInfoPropertiesEXT *)next)->pciBus = 0x3b;
    }
}

void vkGetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice physicalDevice, uint32_t *pQueueFamilyPropertyCount,
                                              VkQueueFamilyProperties *pQueueFamilyProperties) {
    REAL(vkGetPhysicalDeviceQueueFamilyProperties)(physicalDevice, pQueueFamilyPropertyCount, pQueueFamilyProperties);
    if (pQueueFamilyProperties && number("MOCK_TICK_BITS"))
        pQueueFamilyProperties->timestampValidBits = (uint32_t)number("MOCK_TICK_BITS");
}

VkResult vkGetQueryPoolResults(VkDevice device, VkQueryPool queryPool, uint32_t firstQuery, uint32_t queryCount,
                               size_t dataSize, void *pData, VkDeviceSize stride, VkQueryResultFlags flags) {
    static uint64_t first;
    VkResult result =
        REAL(vkGetQueryPoolResults)(device, queryPool, firstQuery, queryCount, dataSize, pData, stride, flags);
    uint64_t *ticks = pData;
    first = first ? first : ticks[0];
    uint64_t bits = number("MOCK_TICK_BITS");
    for (uint32_t i = 0; bits && i < queryCount; i++)
        ticks[i] = (ticks[i] - first - 1) & UINT64_MAX >> (64 - bits);
    return result;
}

VkResult vkCreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *pCreateInfo,
                              const VkAllocationCallbacks *pAllocator, VkShaderModule *pShaderModule) {
    const char *path = getenv("MOCK_MODULES");
    FILE *file = path ? fopen(path, "wbx") : NULL;
    if (file) {
        fwrite(pCreateInfo->pCode, 1, pCreateInfo->codeSize, file);
        fclose(file);
    }
    return REAL(vkCreateShaderModule)(device, pCreateInfo, pAllocator, pShaderModule);
}
