// Makes SPIR-V give the same bits on every driver. Float add, subtract and multiply are exact everywhere as long as a
// driver may not fuse or reorder them; division, dot products and the transcendental functions are not.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    const uint32_t *words;
    size_t count;
} Spirv;

// Fails on a malformed module, and on an inexact instruction, which it names.
bool spirv_check_exact(Spirv code, Error *error);

// A copy of a well-formed module with NoContraction on all float arithmetic, as an stb_ds array. This stands in for
// `precise` on every expression; the module must not have been optimized, since that fuses first.
uint32_t *spirv_without_contraction(Spirv code);

// A copy, as an stb_ds array, whose loads through addresses go through texel buffers instead (see heaps.h).
uint32_t *spirv_with_texel_loads(Spirv code);
