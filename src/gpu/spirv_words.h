// The little of SPIR-V's encoding that our rewrites need. The numbers are from its specification.
#pragma once

#include <stdint.h>

enum {
    SPIRV_MAGIC = 0x07230203,
    ID_BOUND_WORD = 3,
    HEADER_WORDS = 5,
    OP_NAME = 5,
    OP_EXT_INST = 12,
    OP_TYPE_VOID = 19,
    OP_TYPE_INT = 21,
    OP_TYPE_FLOAT = 22,
    OP_TYPE_VECTOR = 23,
    OP_TYPE_ARRAY = 28,
    OP_TYPE_STRUCT = 30,
    OP_TYPE_FUNCTION = 33,
    OP_TYPE_FORWARD_POINTER = 39,
    OP_CONSTANT = 43,
    OP_FUNCTION = 54,
    OP_FUNCTION_CALL = 57,
    OP_LOAD = 61,
    OP_DECORATE = 71,
    OP_COMPOSITE_CONSTRUCT = 80,
    OP_COMPOSITE_EXTRACT = 81,
    OP_COPY_OBJECT = 83,
    OP_BITCAST = 124,
    OP_F_NEGATE = 127,
    OP_F_ADD = 129,
    OP_F_SUB = 131,
    OP_F_MUL = 133,
    OP_VECTOR_TIMES_SCALAR = 142,
    DECORATION_NO_CONTRACTION = 42,
    MEMORY_ACCESS_ALIGNED = 2,
};

static inline uint32_t opcode(uint32_t word) {
    return word & 0xffff;
}

static inline uint32_t word_count(uint32_t word) {
    return word >> 16;
}
