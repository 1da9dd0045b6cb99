#include "spirv/spirv.h"

#include "base/memory.h"
#include "spirv/words.h"

#include <string.h>

// From the SPIR-V registry, since Debian 12's headers are older.
#define RECONVERGENCE_EXTENSION "SPV_KHR_maximal_reconvergence"
#define MAXIMALLY_RECONVERGES 6023

void spirv_emit(uint32_t **out, uint32_t op, const uint32_t *operands, size_t count) {
    arrput(*out, first_word(op, count + 1));
    memcpy(arraddnptr(*out, count), operands, count * sizeof *operands);
}

static bool can_be_fused(uint32_t word) {
    uint32_t op = opcode(word);
    return word_count(word) > 2 && (op == SpvOpFNegate || op == SpvOpFAdd || op == SpvOpFSub || op == SpvOpFMul ||
                                    op == SpvOpVectorTimesScalar);
}

static void forbid_fusing(uint32_t **out, Spirv code) {
    EACH_INSTRUCTION (at, code) {
        if (can_be_fused(code.words[at]))
            SPIRV_EMIT(out, SpvOpDecorate, code.words[at + 2], SpvDecorationNoContraction);
    }
}

static void declare_requests(uint32_t **out, SpirvRequests requests) {
    uint32_t name[sizeof RECONVERGENCE_EXTENSION / sizeof(uint32_t) + 1] = {0};
    memcpy(name, RECONVERGENCE_EXTENSION, sizeof RECONVERGENCE_EXTENSION);
    if (requests.round_to_even)
        SPIRV_EMIT(out, SpvOpCapability, SpvCapabilityRoundingModeRTE);
    if (requests.reconverge)
        spirv_emit(out, SpvOpExtension, name, COUNT_OF(name));
}

static void make_requests(uint32_t **out, SpirvRequests requests, uint32_t entry_point) {
    if (requests.round_to_even)
        SPIRV_EMIT(out, SpvOpExecutionMode, entry_point, SpvExecutionModeRoundingModeRTE, 32);
    if (requests.reconverge)
        SPIRV_EMIT(out, SpvOpExecutionMode, entry_point, MAXIMALLY_RECONVERGES);
}

// A module's sections are in a fixed order: capabilities, extensions, the entry point, its modes, decorations, types.
uint32_t *spirv_made_exact(Spirv code, SpirvRequests requests) {
    uint32_t *out = NULL;
    memcpy(arraddnptr(out, SPIRV_HEADER_WORDS), code.words, SPIRV_HEADER_WORDS * sizeof *out);
    bool declared = false, decorated = false;
    EACH_INSTRUCTION (at, code) {
        const uint32_t *words = &code.words[at];
        uint32_t op = opcode(*words);
        if (!declared && op != SpvOpCapability) {
            declare_requests(&out, requests);
            declared = true;
        }
        if (!decorated && op >= SpvOpTypeVoid && op <= SpvOpTypeForwardPointer) {
            forbid_fusing(&out, code);
            decorated = true;
        }
        spirv_emit(&out, op, words + 1, word_count(*words) - 1);
        if (op == SpvOpEntryPoint)
            make_requests(&out, requests, words[2]);
    }
    return out;
}
