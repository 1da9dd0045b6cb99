#include "gpu/spirv.h"

#include "base/memory.h"
#include "gpu/spirv_words.h"

#include <string.h>

typedef struct {
    bool extended;
    uint32_t first, last;
    const char *name;
} Inexact;

static const Inexact inexact[] = {
    {false, 136, 136, "float division"},
    {false, 140, 141, "mod()"},
    {false, 143, 147, "a matrix product"},
    {false, 148, 148, "dot()"},
    {true, 1, 1, "round()"},
    {true, 10, 10, "fract()"},
    {true, 11, 25, "a trigonometric function"},
    {true, 26, 30, "pow(), exp() or log()"},
    {true, 31, 32, "a square root"},
    {true, 33, 34, "determinant() or inverse()"},
    {true, 46, 46, "mix() of floats"},
    {true, 49, 50, "smoothstep() or fma()"},
    {true, 54, 65, "a packing function"},
    {true, 66, 72, "a geometric function, such as length() or cross()"},
};

bool spirv_check_exact(Spirv code, Error *error) {
    if (code.count < HEADER_WORDS || code.words[0] != SPIRV_MAGIC)
        return fail_input(error, "not a SPIR-V module");
    for (size_t at = HEADER_WORDS; at < code.count; at += word_count(code.words[at])) {
        uint32_t length = word_count(code.words[at]);
        bool extended = opcode(code.words[at]) == OP_EXT_INST;
        if (length < (extended ? 5 : 1) || length > code.count - at)
            return fail_input(error, "the SPIR-V module is damaged");
        uint32_t number = extended ? code.words[at + 4] : opcode(code.words[at]);
        for (size_t i = 0; i < COUNT_OF(inexact); i++)
            if (inexact[i].extended == extended && number >= inexact[i].first && number <= inexact[i].last)
                return fail_input(error, "it uses %s, whose result differs between drivers", inexact[i].name);
    }
    return true;
}

static bool can_be_fused(uint32_t word) {
    uint32_t op = opcode(word);
    return word_count(word) > 2 &&
           (op == OP_F_NEGATE || op == OP_F_ADD || op == OP_F_SUB || op == OP_F_MUL || op == OP_VECTOR_TIMES_SCALAR);
}

uint32_t *spirv_without_contraction(Spirv code) {
    // Decorations stand before the first type.
    size_t types = HEADER_WORDS;
    while (types < code.count &&
           (opcode(code.words[types]) < OP_TYPE_VOID || opcode(code.words[types]) > OP_TYPE_FORWARD_POINTER))
        types += word_count(code.words[types]);

    uint32_t *words = NULL;
    memcpy(arraddnptr(words, types), code.words, types * sizeof *words);
    for (size_t at = types; at < code.count; at += word_count(code.words[at])) {
        if (!can_be_fused(code.words[at]))
            continue;
        uint32_t decoration[] = {3U << 16 | OP_DECORATE, code.words[at + 2], DECORATION_NO_CONTRACTION};
        memcpy(arraddnptr(words, 3), decoration, sizeof decoration);
    }
    memcpy(arraddnptr(words, code.count - types), code.words + types, (code.count - types) * sizeof *words);
    return words;
}
