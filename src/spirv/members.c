#include "spirv/members.h"

#include "base/maths.h"
#include "base/memory.h"
#include "spirv/words.h"

#include <string.h>

#define ID_BOUND_WORD 3
#define MOST_IDS 4194303 // a universal limit of SPIR-V

typedef struct {
    const uint32_t **types, **values; // by id: the instruction that makes it
    uint32_t id_count;
    uint32_t *struct_ids;  // stb_ds array: a struct is declared once for each layout that it has
    uint32_t member_index; // in those
} Search;

static const uint32_t *type_of(const Search *search, uint32_t id) {
    return id < search->id_count ? search->types[id] : NULL;
}

static const uint32_t *value_of(const Search *search, uint32_t id) {
    return id < search->id_count ? search->values[id] : NULL;
}

static bool is_wanted_struct(const Search *search, uint32_t id) {
    for (size_t i = 0; i < arrlenu(search->struct_ids); i++)
        if (search->struct_ids[i] == id)
            return true;
    return false;
}

// An access chain or an extraction has its base in word 3, and then its indices.
static bool passes_member(const Search *search, const uint32_t *instruction) {
    bool is_chain = opcode(*instruction) != SpvOpCompositeExtract;
    const uint32_t *base = value_of(search, instruction[3]);
    const uint32_t *type = base ? type_of(search, base[1]) : NULL;
    if (type && opcode(*type) == SpvOpTypePointer && word_count(*type) > 3)
        type = type_of(search, type[3]);
    for (uint32_t i = 4; type && i < word_count(*instruction); i++) {
        const uint32_t *constant = is_chain ? value_of(search, instruction[i]) : NULL;
        uint32_t index = constant && word_count(*constant) > 3 ? constant[3] : instruction[i];
        if (index == search->member_index && is_wanted_struct(search, type[1]))
            return true;
        uint64_t part = 2 + (opcode(*type) == SpvOpTypeStruct ? (uint64_t)index : 0);
        type = part < word_count(*type) ? type_of(search, type[part]) : NULL;
    }
    return false;
}

static bool has_name(const uint32_t *instruction, uint32_t first, const char *name) {
    size_t bytes = strlen(name) + 1;
    return first * sizeof(uint32_t) + bytes <= word_count(*instruction) * sizeof(uint32_t) &&
           memcmp(&instruction[first], name, bytes) == 0;
}

bool spirv_uses_member(Spirv code, const char *type, const char *member) {
    Search search = {.id_count = MIN(code.words[ID_BOUND_WORD], MOST_IDS), .member_index = UINT32_MAX};
    search.types = NEW_ARRAY(const uint32_t *, search.id_count);
    search.values = NEW_ARRAY(const uint32_t *, search.id_count);
    bool found = false;
    EACH_INSTRUCTION (at, code) {
        const uint32_t *instruction = &code.words[at];
        uint32_t op = opcode(*instruction), words = word_count(*instruction);
        if (op == SpvOpName && has_name(instruction, 2, type))
            arrput(search.struct_ids, instruction[1]);
        if (op == SpvOpMemberName && has_name(instruction, 3, member) && is_wanted_struct(&search, instruction[1]))
            search.member_index = instruction[2];
        if ((op == SpvOpAccessChain || op == SpvOpInBoundsAccessChain || op == SpvOpCompositeExtract) && words > 3)
            found |= passes_member(&search, instruction);
        // Names and decorations come before the types, so from then on a type in word 1 is that of a result.
        if (op >= SpvOpTypeVoid && op <= SpvOpTypeFunction && words > 1 && instruction[1] < search.id_count)
            search.types[instruction[1]] = instruction;
        else if (words > 2 && type_of(&search, instruction[1]) && instruction[2] < search.id_count)
            search.values[instruction[2]] = instruction;
    }
    free(search.types);
    free(search.values);
    arrfree(search.struct_ids);
    return found;
}
