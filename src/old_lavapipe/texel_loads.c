// Replaces loads through buffer addresses by calls of shaders/old_lavapipe/fetch.glsl. Buffers hold only 32-bit scalars
// in scalar layout, so a value is its words in order.
#include "old_lavapipe/texel_loads.h"

#include "base/maths.h"
#include "base/memory.h"
#include "spirv/words.h"

#define MAX_QUADS 64 // in one load; a larger one stays as it is
#define NOT_PLAIN (4 * MAX_QUADS + 1)

static const char *const fetch_names[] = {"fetch_4(", "fetch_8(", "fetch_16("};

typedef struct {
    const uint32_t **definitions; // of types, constants and functions, by id
    uint32_t bound, next_id;
    uint32_t fetches[COUNT_OF(fetch_names)];
    uint32_t word_type, pair_type, quad_type, first_constant;
    uint32_t *out; // stb_ds array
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
        uint32_t id = op >= SpvOpTypeVoid && op <= SpvOpTypeFunction ? words[1]
                      : op == SpvOpConstant || op == SpvOpFunction   ? words[2]
                                                                     : 0;
        if (id && id < rewrite->bound)
            rewrite->definitions[id] = words;
        for (size_t i = 0; op == SpvOpName && i < COUNT_OF(fetch_names); i++)
            if (strncmp((const char *)&words[2], fetch_names[i], strlen(fetch_names[i])) == 0)
                rewrite->fetches[i] = words[1];
    }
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

uint32_t *spirv_with_texel_loads(Spirv code) {
    uint32_t bound = code.words[SPIRV_ID_BOUND_WORD];
    Rewrite rewrite = {.definitions = NEW_ARRAY(const uint32_t *, bound),
                       .bound = bound,
                       .first_constant = bound,
                       .next_id = bound + MAX_QUADS};
    index_module(&rewrite, code);
    bool can_fetch = rewrite.fetches[0] && rewrite.fetches[1] && rewrite.fetches[2];
    if (can_fetch) {
        const uint32_t *signature = definition(&rewrite, definition(&rewrite, rewrite.fetches[0])[4]);
        rewrite.quad_type = signature[2], rewrite.pair_type = signature[3], rewrite.word_type = signature[4];
    }
    memcpy(arraddnptr(rewrite.out, SPIRV_HEADER_WORDS), code.words, SPIRV_HEADER_WORDS * sizeof *code.words);
    bool needs_constants = can_fetch;
    EACH_INSTRUCTION (at, code) {
        const uint32_t *words = &code.words[at];
        for (uint32_t quad = 0; needs_constants && opcode(*words) == SpvOpFunction && quad < MAX_QUADS; quad++)
            SPIRV_EMIT(&rewrite.out, SpvOpConstant, rewrite.word_type, rewrite.first_constant + quad, quad);
        needs_constants &= opcode(*words) != SpvOpFunction;
        if (!can_fetch || !replace_load(&rewrite, words))
            spirv_emit(&rewrite.out, opcode(*words), words + 1, word_count(*words) - 1);
    }
    rewrite.out[SPIRV_ID_BOUND_WORD] = rewrite.next_id;
    free(rewrite.definitions);
    return rewrite.out;
}
