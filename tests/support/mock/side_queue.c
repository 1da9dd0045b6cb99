// Preloaded between the program and the Vulkan loader, to give a driver with one queue a second family, as GPUs have.
// The main queue is as slow as it may be: its work starts only when the host waits for it. So the side queue runs as
// far ahead as the program lets it, and overwrites whatever the program has failed to keep apart.
//   MOCK_FAILED_SUBMIT=N   the Nth submission that waits for the side queue fails
// When the device is destroyed it prints how many submissions the side queue has overtaken at most.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#define REAL(function) ((PFN_##function)dlsym(RTLD_NEXT, #function))
#define SIDE_QUEUE ((VkQueue)&side_family)

enum { MOST_HELD = 8, MOST_SIDE_COMMANDS = 64 };

typedef struct {
    VkSubmitInfo info;
    VkCommandBuffer commands[2];
    VkSemaphore awaited;
    VkPipelineStageFlags stages;
    VkFence fence;
} Held;

static uint32_t side_family, side_command_count, held_count, most_overtaken, waiting_submissions;
static VkQueue real_queue;
static VkCommandPool side_pool;
static VkCommandBuffer side_commands[MOST_SIDE_COMMANDS];
static Held held[MOST_HELD];
static VkFence side_fence, orphan; // of the latest side submission, and of one whose follower has failed

static void require(int condition, const char *rule) {
    if (condition)
        return;
    fprintf(stderr, "broken: %s\n", rule);
    abort();
}

void vkGetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice physicalDevice, uint32_t *pQueueFamilyPropertyCount,
                                              VkQueueFamilyProperties *pQueueFamilyProperties) {
    REAL(vkGetPhysicalDeviceQueueFamilyProperties)(physicalDevice, pQueueFamilyPropertyCount, pQueueFamilyProperties);
    side_family = (*pQueueFamilyPropertyCount)++;
    if (pQueueFamilyProperties)
        pQueueFamilyProperties[side_family] =
            (VkQueueFamilyProperties){VK_QUEUE_COMPUTE_BIT, .queueCount = 1, .timestampValidBits = 64};
}

VkResult vkCreateDevice(VkPhysicalDevice physicalDevice, const VkDeviceCreateInfo *pCreateInfo,
                        const VkAllocationCallbacks *pAllocator, VkDevice *pDevice) {
    VkDeviceCreateInfo info = *pCreateInfo;
    require(info.queueCreateInfoCount-- == 2 && info.pQueueCreateInfos[1].queueFamilyIndex == side_family,
            "a queue of each family is asked for");
    return REAL(vkCreateDevice)(physicalDevice, &info, pAllocator, pDevice);
}

void vkDestroyDevice(VkDevice device, const VkAllocationCallbacks *pAllocator) {
    fprintf(stderr, "overtaken: %u\n", most_overtaken);
    REAL(vkDestroyDevice)(device, pAllocator);
}

void vkGetDeviceQueue(VkDevice device, uint32_t queueFamilyIndex, uint32_t queueIndex, VkQueue *pQueue) {
    REAL(vkGetDeviceQueue)(device, 0, queueIndex, &real_queue);
    *pQueue = queueFamilyIndex == side_family ? SIDE_QUEUE : real_queue;
}

VkResult vkCreateCommandPool(VkDevice device, const VkCommandPoolCreateInfo *pCreateInfo,
                             const VkAllocationCallbacks *pAllocator, VkCommandPool *pCommandPool) {
    VkCommandPoolCreateInfo info = *pCreateInfo;
    info.queueFamilyIndex = 0;
    VkResult result = REAL(vkCreateCommandPool)(device, &info, pAllocator, pCommandPool);
    side_pool = pCreateInfo->queueFamilyIndex == side_family ? *pCommandPool : side_pool;
    return result;
}

// `side_command_count` if it is not the side family's.
static uint32_t place_of(VkCommandBuffer commands) {
    uint32_t place = 0;
    while (place < side_command_count && side_commands[place] != commands)
        place++;
    return place;
}

VkResult vkAllocateCommandBuffers(VkDevice device, const VkCommandBufferAllocateInfo *pAllocateInfo,
                                  VkCommandBuffer *pCommandBuffers) {
    VkResult result = REAL(vkAllocateCommandBuffers)(device, pAllocateInfo, pCommandBuffers);
    uint32_t place = place_of(*pCommandBuffers); // a freed one's handle may come back
    if (place < side_command_count)
        side_commands[place] = side_commands[--side_command_count];
    require(side_command_count < MOST_SIDE_COMMANDS, "the mock has room for the command buffers");
    if (pAllocateInfo->commandPool == side_pool)
        side_commands[side_command_count++] = *pCommandBuffers;
    return result;
}

VkResult vkCreateBuffer(VkDevice device, const VkBufferCreateInfo *pCreateInfo, const VkAllocationCallbacks *pAllocator,
                        VkBuffer *pBuffer) {
    VkBufferCreateInfo info = *pCreateInfo;
    require(info.sharingMode == VK_SHARING_MODE_CONCURRENT && info.queueFamilyIndexCount == 2 &&
                info.pQueueFamilyIndices[0] != info.pQueueFamilyIndices[1],
            "both families may use each buffer");
    info.sharingMode = VK_SHARING_MODE_EXCLUSIVE;
    return REAL(vkCreateBuffer)(device, &info, pAllocator, pBuffer);
}

void vkDestroyBuffer(VkDevice device, VkBuffer buffer, const VkAllocationCallbacks *pAllocator) {
    require(!orphan, "the side queue is waited for before buffers are destroyed");
    REAL(vkDestroyBuffer)(device, buffer, pAllocator);
}

VkResult vkQueueSubmit(VkQueue queue, uint32_t submitCount, const VkSubmitInfo *pSubmits, VkFence fence) {
    for (uint32_t i = 0; i < pSubmits->commandBufferCount; i++)
        require((place_of(pSubmits->pCommandBuffers[i]) < side_command_count) == (queue == SIDE_QUEUE),
                "a command buffer goes to a queue of its pool's family");
    if (queue == SIDE_QUEUE) {
        side_fence = fence;
        most_overtaken = held_count > most_overtaken ? held_count : most_overtaken;
        return REAL(vkQueueSubmit)(real_queue, submitCount, pSubmits, fence);
    }
    const char *failing = getenv("MOCK_FAILED_SUBMIT");
    if (pSubmits->waitSemaphoreCount && failing && ++waiting_submissions == strtoul(failing, NULL, 10)) {
        orphan = side_fence;
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    require(submitCount == 1 && pSubmits->commandBufferCount <= 2 && pSubmits->waitSemaphoreCount <= 1 &&
                !pSubmits->signalSemaphoreCount && held_count < MOST_HELD,
            "the mock can hold the submission");
    Held *last = &held[held_count++];
    *last = (Held){*pSubmits, .fence = fence};
    memcpy(last->commands, pSubmits->pCommandBuffers, pSubmits->commandBufferCount * sizeof(VkCommandBuffer));
    if (pSubmits->waitSemaphoreCount) {
        last->awaited = *pSubmits->pWaitSemaphores;
        last->stages = *pSubmits->pWaitDstStageMask;
    }
    return VK_SUCCESS;
}

static void release_oldest(uint32_t count) {
    for (Held *next = held; next < held + count; next++) {
        next->info.pCommandBuffers = next->commands;
        next->info.pWaitSemaphores = &next->awaited;
        next->info.pWaitDstStageMask = &next->stages;
        require(REAL(vkQueueSubmit)(real_queue, 1, &next->info, next->fence) == VK_SUCCESS, "the driver takes it");
    }
    held_count -= count;
    memmove(held, held + count, held_count * sizeof *held);
}

VkResult vkWaitForFences(VkDevice device, uint32_t fenceCount, const VkFence *pFences, VkBool32 waitAll,
                         uint64_t timeout) {
    uint32_t count = held_count;
    while (count && held[count - 1].fence != *pFences)
        count--;
    release_oldest(count);
    orphan = *pFences == orphan ? VK_NULL_HANDLE : orphan;
    return REAL(vkWaitForFences)(device, fenceCount, pFences, waitAll, timeout);
}

VkResult vkQueueWaitIdle(VkQueue queue) {
    release_oldest(queue == SIDE_QUEUE ? 0 : held_count);
    return REAL(vkQueueWaitIdle)(real_queue);
}

VkResult vkDeviceWaitIdle(VkDevice device) {
    release_oldest(held_count);
    return REAL(vkDeviceWaitIdle)(device);
}
