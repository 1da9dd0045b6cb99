// Replaces loads through buffer addresses by calls of shaders/old_lavapipe/fetch.glsl, and stores by half as many of 64
// bits. Buffers hold only 32-bit scalars in scalar layout, so a value is its words in order.
#include "old_lavapipe/wide_access.h"

#include "base/maths.h"
#include "base/memory.h"
#include "spirv/calls.h"
#include "spirv/words.h"

#define MAX_QUADS 64 // in one load or store; a larger one stays as it is
#define NOT_PLAIN (4 * MAX_QUADS + 1)

static const char *const fetch_names[] = {"fetch_4", "fetch_8", "fetch_16"};

typedef struct {
    const uint32_t **definitions; // of types, constants, functions and access chains, by id
    uint32_t bound, next_id;
    uint32_t fetches[COUNT_OF(fetch_names)];
    uint32_t word_type, pair_type, quad_type, long_type, long_pointer_type;
    uint32_t first_constant, first_offset; // of the words 0, 1, 2..., and of the longs 0, 8, 16...
    uint32_t *out;                         // stb_ds array
} Rewrite;

// One load being put together.
typedef struct {
    uint32_t quads[MAX_QUADS];
    uint32_t next_word;
} Fetched;

static const uint32_t *definition(const Rewrite *rewrite, uint32_t id) {
    static const uint32_t unknown[5] = {0};
    return id < rewrite->bound && rewrite->definitions[id] ? rewrite->definitions[id] : unknown;
}

static void index_module(Rewrite *rewrite, Spirv code) {
    EACH_INSTRUCTION (at, code) {
        const uint32_t *words = &code.words[at];
        uint32_t op = opcode(*words);
        uint32_t id = op >= SpvOpTypeVoid && op <= SpvOpTypeFunction                         ? words[1]
                      : op == SpvOpConstant || op == SpvOpFunction || op == SpvOpAccessChain ? words[2]
                                                                                             : 0;
        if (id && id < rewrite->bound)
            rewrite->definitions[id] = words;
        if (op == SpvOpTypeInt && words[2] == 64 && !words[3])
            rewrite->long_type = id;
    }
    for (size_t i = 0; i < COUNT_OF(fetch_names); i++)
        rewrite->fetches[i] = spirv_function(code, fetch_names[i]);
}

static uint32_t part_count(const Rewrite *rewrite, const uint32_t *type) {
    return opcode(*type) == SpvOpTypeVector   ? type[3]
           : opcode(*type) == SpvOpTypeArray  ? definition(rewrite, type[3])[3]
           : opcode(*type) == SpvOpTypeStruct ? word_count(*type) - 2
                                              : 0;
}

static uint32_t part_type(const uint32_t *type, uint32_t part) {
    return type[opcode(*type) == SpvOpTypeStruct ? 2 + part : 2];
}

// NOLINTBEGIN(misc-no-recursion): types nest only as deep as the shared structs do.
static uint32_t words_in(const Rewrite *rewrite, uint32_t type_id) {
    const uint32_t *type = definition(rewrite, type_id);
    if (opcode(*type) == SpvOpTypeInt || opcode(*type) == SpvOpTypeFloat)
        return type[2] == 32 ? 1 : NOT_PLAIN;
    uint32_t words = 0;
    for (uint32_t part = 0; part < part_count(rewrite, type) && words < NOT_PLAIN; part++)
        words += words_in(rewrite, part_type(type, part));
    return words ? MIN(words, NOT_PLAIN) : NOT_PLAIN;
}

// Makes `id` a value of the type, from the next words.
static void assemble(Rewrite *rewrite, Fetched *fetched, uint32_t type_id, uint32_t id) {
    const uint32_t *type = definition(rewrite, type_id);
    uint32_t parts = part_count(rewrite, type);
    if (!parts) {
        uint32_t word = rewrite->next_id++, at = fetched->next_word++;
        SPIRV_EMIT(&rewrite->out, SpvOpCompositeExtract, rewrite->word_type, word, fetched->quads[at / 4], at % 4);
        SPIRV_EMIT(&rewrite->out, type_id == rewrite->word_type ? SpvOpCopyObject : SpvOpBitcast, type_id, id, word);
        return;
    }
    uint32_t operands[2 + 4 * MAX_QUADS] = {type_id, id};
    for (uint32_t part = 0; part < parts; part++) {
        operands[2 + part] = rewrite->next_id++;
        assemble(rewrite, fetched, part_type(type, part), operands[2 + part]);
    }
    spirv_emit(&rewrite->out, SpvOpCompositeConstruct, operands, 2 + parts);
}

// Appends the ids of a value's words to `words`, and returns their end.
static uint32_t *take_apart(Rewrite *rewrite, uint32_t type_id, uint32_t id, uint32_t *words) {
    const uint32_t *type = definition(rewrite, type_id);
    uint32_t parts = part_count(rewrite, type);
    if (!parts) {
        *words = rewrite->next_id++;
        SPIRV_EMIT(&rewrite->out, type_id == rewrite->word_type ? SpvOpCopyObject : SpvOpBitcast, rewrite->word_type,
                   *words, id);
        return words + 1;
    }
    for (uint32_t part = 0; part < parts; part++) {
        uint32_t part_id = rewrite->next_id++;
        SPIRV_EMIT(&rewrite->out, SpvOpCompositeExtract, part_type(type, part), part_id, id, part);
        words = take_apart(rewrite, part_type(type, part), part_id, words);
    }
    return words;
}
// NOLINTEND(misc-no-recursion)

// Only loads through addresses state their alignment. The operands are type, result, pointer, access and alignment.
static bool replace_load(Rewrite *rewrite, const uint32_t *load) {
    if (opcode(*load) != SpvOpLoad || word_count(*load) != 6 || load[4] != SpvMemoryAccessAlignedMask)
        return false;
    uint32_t words = words_in(rewrite, load[1]);
    if (words == NOT_PLAIN)
        return false;
    uint32_t fetch = rewrite->fetches[load[5] >= 16 ? 2 : load[5] >= 8];
    uint32_t address = rewrite->next_id++;
    SPIRV_EMIT(&rewrite->out, SpvOpBitcast, rewrite->pair_type, address, load[3]);
    Fetched fetched = {0};
    for (uint32_t quad = 0; 4 * quad < words; quad++) {
        fetched.quads[quad] = rewrite->next_id++;
        SPIRV_EMIT(&rewrite->out, SpvOpFunctionCall, rewrite->quad_type, fetched.quads[quad], fetch, address,
                   rewrite->first_constant + quad);
    }
    assemble(rewrite, &fetched, load[1], load[2]);
    return true;
}

// Stores a value two words at a time. The operands are pointer, value, access and alignment.
static bool replace_store(Rewrite *rewrite, const uint32_t *store) {
    if (opcode(*store) != SpvOpStore || word_count(*store) != 5 || store[3] != SpvMemoryAccessAlignedMask ||
        store[4] < 8)
        return false;
    uint32_t type = definition(rewrite, definition(rewrite, store[1])[1])[3], count = words_in(rewrite, type);
    if (count % 2)
        return false;
    uint32_t words[4 * MAX_QUADS], start = rewrite->next_id++, long_type = rewrite->long_type;
    SPIRV_EMIT(&rewrite->out, SpvOpConvertPtrToU, long_type, start, store[1]);
    const uint32_t *end = take_apart(rewrite, type, store[2], words);
    for (const uint32_t *first = words; first < end; first += 2) {
        uint32_t pair = rewrite->next_id++, value = rewrite->next_id++, address = rewrite->next_id++,
                 pointer = rewrite->next_id++;
        SPIRV_EMIT(&rewrite->out, SpvOpCompositeConstruct, rewrite->pair_type, pair, first[0], first[1]);
        SPIRV_EMIT(&rewrite->out, SpvOpBitcast, long_type, value, pair);
        SPIRV_EMIT(&rewrite->out, SpvOpIAdd, long_type, address, start,
                   rewrite->first_offset + (uint32_t)(first - words) / 2);
        SPIRV_EMIT(&rewrite->out, SpvOpConvertUToPtr, rewrite->long_pointer_type, pointer, address);
        SPIRV_EMIT(&rewrite->out, SpvOpStore, pointer, value, SpvMemoryAccessAlignedMask, 8);
    }
    return true;
}

static void declare_additions(Rewrite *rewrite) {
    if (!rewrite->long_type) {
        rewrite->long_type = rewrite->next_id++;
        SPIRV_EMIT(&rewrite->out, SpvOpTypeInt, rewrite->long_type, 64, 0);
    }
    rewrite->long_pointer_type = rewrite->next_id++;
    SPIRV_EMIT(&rewrite->out, SpvOpTypePointer, rewrite->long_pointer_type, SpvStorageClassPhysicalStorageBuffer,
               rewrite->long_type);
    rewrite->first_constant = rewrite->next_id;
    rewrite->first_offset = rewrite->first_constant + MAX_QUADS;
    rewrite->next_id = rewrite->first_offset + 2 * MAX_QUADS;
    for (uint32_t quad = 0; quad < MAX_QUADS; quad++)
        SPIRV_EMIT(&rewrite->out, SpvOpConstant, rewrite->word_type, rewrite->first_constant + quad, quad);
    for (uint32_t pair = 0; pair < 2 * MAX_QUADS; pair++)
        SPIRV_EMIT(&rewrite->out, SpvOpConstant, rewrite->long_type, rewrite->first_offset + pair, 8 * pair, 0);
}

uint32_t *spirv_with_wide_access(Spirv code) {
    uint32_t bound = code.words[SPIRV_ID_BOUND_WORD];
    Rewrite rewrite = {.definitions = NEW_ARRAY(const uint32_t *, bound), .bound = bound, .next_id = bound};
    index_module(&rewrite, code);
    bool can_fetch = rewrite.fetches[0];
    if (can_fetch) {
        const uint32_t *signature = definition(&rewrite, definition(&rewrite, rewrite.fetches[0])[4]);
        rewrite.quad_type = signature[2], rewrite.pair_type = signature[3], rewrite.word_type = signature[4];
    }
    memcpy(arraddnptr(rewrite.out, SPIRV_HEADER_WORDS), code.words, SPIRV_HEADER_WORDS * sizeof *code.words);
    SPIRV_EMIT(&rewrite.out, SpvOpCapability, SpvCapabilityInt64);
    EACH_INSTRUCTION (at, code) {
        const uint32_t *words = &code.words[at];
        if (can_fetch && opcode(*words) == SpvOpFunction && !rewrite.first_constant)
            declare_additions(&rewrite);
        if (!can_fetch || !(replace_load(&rewrite, words) || replace_store(&rewrite, words)))
            spirv_emit(&rewrite.out, opcode(*words), words + 1, word_count(*words) - 1);
    }
    rewrite.out[SPIRV_ID_BOUND_WORD] = rewrite.next_id;
    free(rewrite.definitions);
    return rewrite.out;
}
