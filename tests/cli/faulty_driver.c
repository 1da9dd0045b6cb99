// Preloaded between the program and the Vulkan loader, to stand for hardware that tests do not have.
//   FAULT_LOST_AFTER=N    the device is lost after N waits for a fence
//   FAULT_MEMORY_MIB=N    the device reports this much memory
//   FAULT_STALL=FUNCTION  a call of it makes the file `stalled`, and waits until that is removed
//   FAULT_STALL_AFTER=N   this many calls of it come first
// Each device that is created adds a line to the file `devices`.
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

#define REAL(function) ((PFN_##function)dlsym(RTLD_NEXT, #function))

static void add_line(const char *path) {
    FILE *file = fopen(path, "ae");
    if (!file)
        abort();
    fputc('\n', file);
    fclose(file);
}

static void stall(const char *function) {
    static atomic_long calls;
    const char *wanted = getenv("FAULT_STALL"), *after = getenv("FAULT_STALL_AFTER");
    if (!wanted || strcmp(wanted, function) != 0 || calls++ != (after ? strtol(after, NULL, 10) : 0))
        return;
    add_line("stalled");
    while (access("stalled", F_OK) == 0)
        usleep(10000);
}

VkResult vkCreateDevice(VkPhysicalDevice physicalDevice, const VkDeviceCreateInfo *pCreateInfo,
                        const VkAllocationCallbacks *pAllocator, VkDevice *pDevice) {
    add_line("devices");
    stall(__func__);
    return REAL(vkCreateDevice)(physicalDevice, pCreateInfo, pAllocator, pDevice);
}

VkResult vkCreateComputePipelines(VkDevice device, VkPipelineCache pipelineCache, uint32_t createInfoCount,
                                  const VkComputePipelineCreateInfo *pCreateInfos,
                                  const VkAllocationCallbacks *pAllocator, VkPipeline *pPipelines) {
    stall(__func__);
    return REAL(vkCreateComputePipelines)(device, pipelineCache, createInfoCount, pCreateInfos, pAllocator, pPipelines);
}

VkResult vkQueueWaitIdle(VkQueue queue) {
    stall(__func__);
    return REAL(vkQueueWaitIdle)(queue);
}

VkResult vkWaitForFences(VkDevice device, uint32_t fenceCount, const VkFence *pFences, VkBool32 waitAll,
                         uint64_t timeout) {
    static atomic_long waits;
    stall(__func__);
    const char *lost_after = getenv("FAULT_LOST_AFTER");
    VkResult result = REAL(vkWaitForFences)(device, fenceCount, pFences, waitAll, timeout);
    return lost_after && waits++ >= strtol(lost_after, NULL, 10) ? VK_ERROR_DEVICE_LOST : result;
}

void vkGetPhysicalDeviceMemoryProperties(VkPhysicalDevice physicalDevice,
                                         VkPhysicalDeviceMemoryProperties *pMemoryProperties) {
    REAL(vkGetPhysicalDeviceMemoryProperties)(physicalDevice, pMemoryProperties);
    const char *mebibytes = getenv("FAULT_MEMORY_MIB");
    for (uint32_t i = 0; mebibytes && i < pMemoryProperties->memoryHeapCount; i++)
        pMemoryProperties->memoryHeaps[i].size = strtoull(mebibytes, NULL, 10) << 20;
}

// A software device's memory is the machine's.
long sysconf(int name) { // NOLINT(readability-inconsistent-declaration-parameter-name)
    long (*real)(int) = (long (*)(int))dlsym(RTLD_NEXT, "sysconf");
    const char *mebibytes = getenv("FAULT_MEMORY_MIB");
    return name == _SC_PHYS_PAGES && mebibytes ? (strtol(mebibytes, NULL, 10) << 20) / real(_SC_PAGESIZE) : real(name);
}
