// Preloaded between the program and the Vulkan loader, to stand for hardware that tests do not have.
//   FAULT_LOST_AFTER=N    the device is lost after N waits for a fence
//   FAULT_MEMORY_MIB=N    the device reports this much memory
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

#define REAL(function) ((PFN_##function)dlsym(RTLD_NEXT, #function))

VkResult vkWaitForFences(VkDevice device, uint32_t fenceCount, const VkFence *pFences, VkBool32 waitAll,
                         uint64_t timeout) {
    static atomic_long waits;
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
