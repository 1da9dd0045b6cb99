// The shaders' half of heaps.h.
#pragma once

#include "spirv/spirv.h"

// A copy, as an stb_ds array, whose loads through addresses go through the heaps' texel views instead. A module that
// does not include fetch.glsl, such as a policy, is left to load directly.
uint32_t *spirv_with_texel_loads(Spirv code);
