#include "spirv/calls.h"

#include "spirv/words.h"

#include <string.h>

uint32_t spirv_function(Spirv code, const char *name) {
    size_t length = strlen(name);
    EACH_INSTRUCTION (at, code) {
        const uint32_t *words = &code.words[at];
        if (opcode(*words) != SpvOpName)
            continue;
        // glslang puts the parameters' types after the name.
        const char *full_name = (const char *)&words[2];
        if (strncmp(full_name, name, length) == 0 && full_name[length] == '(')
            return words[1];
    }
    return 0;
}

void spirv_redirect_calls(uint32_t *words, size_t count, const char *from, const char *to) {
    Spirv code = {words, count};
    uint32_t old_callee = spirv_function(code, from), new_callee = spirv_function(code, to);
    EACH_INSTRUCTION (at, code) {
        if (opcode(words[at]) == SpvOpFunctionCall && words[at + 3] == old_callee)
            words[at + 3] = new_callee;
    }
}
