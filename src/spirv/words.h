// Walking a SPIR-V module's instructions.
#pragma once

#include "spirv/spirv.h"

#include <spirv/unified1/spirv.h>

enum { SPIRV_GENERATOR_WORD = 2, SPIRV_ID_BOUND_WORD = 3, SPIRV_HEADER_WORDS = 5 };

static inline uint32_t opcode(uint32_t word) {
    return word & SpvOpCodeMask;
}

static inline uint32_t word_count(uint32_t word) {
    return word >> SpvWordCountShift;
}

static inline uint32_t first_word(uint32_t op, size_t words) {
    return (uint32_t)words << SpvWordCountShift | op;
}

// Appends an instruction to an stb_ds array.
void spirv_emit(uint32_t **out, uint32_t op, const uint32_t *operands, size_t count);
#define SPIRV_EMIT(out, op, ...) \
    spirv_emit(out, op, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

// `at` is where each instruction starts.
#define EACH_INSTRUCTION(at, code) \
    for (size_t at = SPIRV_HEADER_WORDS; (at) < (code).count; (at) += word_count((code).words[at]))
