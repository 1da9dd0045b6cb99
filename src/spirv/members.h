// Which members of a struct a module picks out.
#pragma once

#include "spirv/spirv.h"

// Whether it indexes or extracts that member anywhere. Copying the whole struct does not count. The module must be well
// formed, and have its names.
bool spirv_uses_member(Spirv code, const char *type, const char *member);
