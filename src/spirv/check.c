// The instructions whose result is the same on every driver. Any other is refused.
#include "base/memory.h"
#include "spirv/words.h"

#include <spirv/unified1/GLSL.std.450.h>

// Both ends are included.
typedef struct {
    uint32_t first, last;
    const char *name; // for a refusal
} OpRange;

#define ONLY(op) .first = (op), .last = (op)
#define FROM_TO(low, high) .first = (low), .last = (high)

static const OpRange exact_core[] = {
    // Declarations and debug information.
    {FROM_TO(SpvOpNop, SpvOpExtInstImport)},
    {FROM_TO(SpvOpMemoryModel, SpvOpTypeFunction)},
    {FROM_TO(SpvOpTypeForwardPointer, SpvOpConstantComposite)},
    {FROM_TO(SpvOpConstantNull, SpvOpSpecConstantComposite)},
    {FROM_TO(SpvOpDecorate, SpvOpMemberDecorate)},
    {ONLY(SpvOpNoLine)},
    {FROM_TO(SpvOpModuleProcessed, SpvOpExecutionModeId)},
    // Moving data.
    {FROM_TO(SpvOpFunction, SpvOpArrayLength)},
    {FROM_TO(SpvOpVectorExtractDynamic, SpvOpTranspose)},
    {ONLY(SpvOpCopyLogical)},
    {ONLY(SpvOpImageRead)},
    {FROM_TO(SpvOpConvertFToU, SpvOpSConvert)},
    {ONLY(SpvOpConvertPtrToU)},
    {ONLY(SpvOpConvertUToPtr)},
    {ONLY(SpvOpBitcast)},
    // Integer arithmetic, and float negate, add, subtract and multiply.
    {FROM_TO(SpvOpSNegate, SpvOpSDiv)},
    {FROM_TO(SpvOpUMod, SpvOpSMod)},
    {ONLY(SpvOpVectorTimesScalar)},
    {FROM_TO(SpvOpIAddCarry, SpvOpSMulExtended)},
    // Comparisons, logic and bits.
    {FROM_TO(SpvOpAny, SpvOpIsInf)},
    {FROM_TO(SpvOpLogicalEqual, SpvOpBitCount)},
    // Barriers, integer atomics and control flow.
    {FROM_TO(SpvOpControlBarrier, SpvOpAtomicXor)},
    {FROM_TO(SpvOpPhi, SpvOpUnreachable)},
    // Subgroups, without float sums and products, whose order is the driver's.
    {FROM_TO(SpvOpGroupNonUniformElect, SpvOpGroupNonUniformIAdd)},
    {ONLY(SpvOpGroupNonUniformIMul)},
    {FROM_TO(SpvOpGroupNonUniformSMin, SpvOpGroupNonUniformLogicalXor)},
};

static const OpRange exact_extended[] = {
    {FROM_TO(GLSLstd450RoundEven, GLSLstd450Ceil)},
    {FROM_TO(GLSLstd450Modf, GLSLstd450SClamp)},
    {ONLY(GLSLstd450Step)},
    {FROM_TO(GLSLstd450Frexp, GLSLstd450Ldexp)},
    {FROM_TO(GLSLstd450FindILsb, GLSLstd450FindUMsb)},
    {FROM_TO(GLSLstd450NMin, GLSLstd450NClamp)},
};

// What a shader's author knows the commoner of the others as.
static const OpRange named_core[] = {
    {ONLY(SpvOpFDiv), "float division"},
    {FROM_TO(SpvOpFRem, SpvOpFMod), "mod()"},
    {FROM_TO(SpvOpMatrixTimesScalar, SpvOpOuterProduct), "a matrix product"},
    {ONLY(SpvOpDot), "dot()"},
    {FROM_TO(SpvOpGroupNonUniformFAdd, SpvOpGroupNonUniformFMul), "a subgroup's sum or product of floats"},
};

static const OpRange named_extended[] = {
    {ONLY(GLSLstd450Round), "round()"},
    {ONLY(GLSLstd450Fract), "fract()"},
    {FROM_TO(GLSLstd450Radians, GLSLstd450Atan2), "a trigonometric function"},
    {FROM_TO(GLSLstd450Pow, GLSLstd450Log2), "pow(), exp() or log()"},
    {FROM_TO(GLSLstd450Sqrt, GLSLstd450InverseSqrt), "a square root"},
    {FROM_TO(GLSLstd450Determinant, GLSLstd450MatrixInverse), "determinant() or inverse()"},
    {ONLY(GLSLstd450FMix), "mix() of floats"},
    {FROM_TO(GLSLstd450SmoothStep, GLSLstd450Fma), "smoothstep() or fma()"},
    {FROM_TO(GLSLstd450PackSnorm4x8, GLSLstd450UnpackDouble2x32), "a packing function"},
    {FROM_TO(GLSLstd450Length, GLSLstd450Refract), "a geometric function, such as length() or cross()"},
};

#define FIND(ranges, number) find(ranges, COUNT_OF(ranges), number)

static const OpRange *find(const OpRange *ranges, size_t count, uint32_t number) {
    for (size_t i = 0; i < count; i++)
        if (number >= ranges[i].first && number <= ranges[i].last)
            return &ranges[i];
    return NULL;
}

bool spirv_check_exact(Spirv code, Error *error) {
    if (code.count < SPIRV_HEADER_WORDS || code.words[0] != SpvMagicNumber)
        return fail_input(error, "not a SPIR-V module");
    EACH_INSTRUCTION (at, code) {
        const uint32_t *words = &code.words[at];
        bool extended = opcode(*words) == SpvOpExtInst;
        // These two name the real operation in an operand.
        uint32_t operand = extended ? 4 : opcode(*words) == SpvOpSpecConstantOp ? 3 : 0;
        if (word_count(*words) <= operand || word_count(*words) > code.count - at)
            return fail_input(error, "the SPIR-V module is damaged");
        uint32_t number = operand ? words[operand] : opcode(*words);
        if (extended ? FIND(exact_extended, number) : FIND(exact_core, number))
            continue;
        const OpRange *named = extended ? FIND(named_extended, number) : FIND(named_core, number);
        if (named)
            return fail_input(error, "it uses %s, whose result differs between drivers", named->name);
        return fail_input(error,
                          "it uses %s instruction %u, which is not known to give the same result on every driver",
                          extended ? "GLSL.std.450" : "SPIR-V", number);
    }
    return true;
}
