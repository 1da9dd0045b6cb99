// The shaders' half of heaps.h.
#pragma once

#include "spirv/spirv.h"

// A copy, as an stb_ds array, whose loads through addresses go through the heaps' texel views instead, and whose stores
// take two words at a time. A module that does not include fetch.glsl, such as a policy, keeps its loads and stores.
uint32_t *spirv_with_wide_access(Spirv code);
