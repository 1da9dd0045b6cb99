// Users' own policies: GLSL, which glslc compiles, or the SPIR-V that an earlier call returned.
#pragma once

#include "base/error.h"

#include <stdint.h>

// Returns an stb_ds array of checked SPIR-V, or NULL. An error in the text starts with file:line.
uint32_t *policy_file_load(const char *path, Error *error);

// Whether it has the word Page outside comments, as every policy on pages must. Those do not see the other interface,
// whose names they are free to use.
bool policy_source_judges_pages(const char *text);
