// A well-formed module's functions, by their names in GLSL.
#pragma once

#include "spirv/spirv.h"

// Its id, or 0 if there is none.
uint32_t spirv_function(Spirv code, const char *name);
// Makes each call of `from` one of `to`, which must have the same type. A module without `from` stays as it is.
void spirv_redirect_calls(uint32_t *words, size_t count, const char *from, const char *to);
