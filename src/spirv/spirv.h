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

// Fails on a malformed module, and on any instruction that is not known to be exact, which it names.
bool spirv_check_exact(Spirv code, Error *error);

// What a driver does only when a module asks for it. Ask only for what the device offers.
typedef struct {
    bool round_to_even; // otherwise it may round towards zero
    bool reconverge;    // otherwise a subgroup's threads may stay apart after a branch
} SpirvRequests;

// A copy of a well-formed module, as an stb_ds array, with the requests and with NoContraction on all float arithmetic.
// That stands in for `precise` on every expression; the module must not have been optimized, since that fuses first.
uint32_t *spirv_made_exact(Spirv code, SpirvRequests requests);
