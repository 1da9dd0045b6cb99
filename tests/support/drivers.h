// The drivers that tests run the program on, each as the start of a shell command.
#pragma once

#define LAVAPIPE "VK_DRIVER_FILES=$(ls /usr/share/vulkan/icd.d/lvp_icd.*.json | head -1)"
#define SWIFTSHADER "VK_DRIVER_FILES=/usr/lib/chromium/vk_swiftshader_icd.json"

// From VSMSIM_CURRENT_LAVAPIPE. Skips the test when that is unset.
const char *current_lavapipe(void);
// Builds tests/support/mock/other_hardware.c, and preloads it.
const char *other_hardware(void);
// Likewise for side_queue.c, with a GPU's shader variants.
const char *side_queue(void);
