#include "base/memory.h"
#include "gpu/kernel.h"
#include "support/testing.h"

TEST(every_embedded_shader_is_exact) {
    size_t count;
    const GpuShader *shaders = gpu_shaders(&count);
    assert_true(count >= strtoul(shell_ok("ls shaders/*/*.comp | wc -l"), NULL, 10));
    for (size_t i = 0; i < count; i++) {
        Error error = {0};
        if (!spirv_check_exact(shaders[i].code, &error))
            fail_msg("%s: %s", shaders[i].name, error.message);
    }
}

// A shader that assigns the expression to `a`. Its words last until the next call.
static Spirv compiled(const char *expression) {
    static uint32_t words[4096];
    scratch_file("test.comp", textf("#version 460\n#extension GL_KHR_shader_subgroup_arithmetic : "
                                    "require\nlayout(binding = 0) buffer B { vec3 a, b, c; mat3 m; };\n"
                                    "void main() { a = vec3(%s); }\n",
                                    expression));
    shell_ok("cd $SCRATCH && glslc --target-env=vulkan1.2 -O0 test.comp -o test.spv");
    FILE *file = fopen(scratch_path("test.spv"), "rb");
    assert_non_null(file);
    size_t count = fread(words, sizeof *words, COUNT_OF(words), file);
    fclose(file);
    return (Spirv){words, count};
}

TEST(operations_that_differ_between_drivers_are_named) {
    const char *cases[][2] = {
        {"a / b", "division"},
        {"mod(a, b)", "mod()"},
        {"dot(a, b)", "dot()"},
        {"m * a", "matrix"},
        {"fma(a, b, c)", "fma()"},
        {"sqrt(a)", "root"},
        {"inversesqrt(a)", "root"},
        {"log2(a)", "log()"},
        {"sin(a)", "trigono"},
        {"normalize(a)", "geometric"},
        {"mix(a, b, c)", "mix()"},
        {"round(a)", "round()"},
        {"subgroupAdd(a)", "subgroup's sum"},
        {"subgroupExclusiveMul(a)", "subgroup's sum or product"},
        {"double(a.x) * 0.1lf", "instruction 115"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error = {0};
        assert_false(spirv_check_exact(compiled(cases[i][0]), &error));
        assert_contains(error.message, cases[i][1]);
    }
    assert_true(spirv_check_exact(compiled("clamp(floor(a * b) - abs(c), 0, 1) + ivec3(a) / 3"), &(Error){0}));
    assert_true(spirv_check_exact(compiled("subgroupMax(a) + subgroupAdd(ivec3(b))"), &(Error){0}));
}

TEST(a_damaged_module_is_refused) {
    Error error = {0};
    assert_false(spirv_check_exact((Spirv){(uint32_t[]){1, 2, 3, 4, 5}, 5}, &error));
    assert_contains(error.message, "not a SPIR-V module");
    // The first instruction is two words long.
    assert_false(spirv_check_exact((Spirv){compiled("b").words, 6}, &error));
    assert_contains(error.message, "damaged");
}

// The specification's numbers: OpDecorate is 71, and NoContraction is 42.
static size_t undecorated_sums_and_products(const uint32_t *words, size_t count) {
    bool decorated[1024] = {false};
    size_t bare = 0;
    for (size_t at = 5; at < count; at += words[at] >> 16) {
        uint32_t opcode = words[at] & 0xffff;
        if (opcode == 71 && words[at + 2] == 42)
            decorated[words[at + 1]] = true;
        if (opcode == 129 || opcode == 131 || opcode == 133 || opcode == 142)
            bare += !decorated[words[at + 2]];
    }
    return bare;
}

TEST(no_sum_or_product_may_be_fused) {
    Spirv code = compiled("a * b + c * a.x - b");
    assert_int_equal(undecorated_sums_and_products(code.words, code.count), 4);
    uint32_t *words = spirv_made_exact(code, (SpirvRequests){0});
    assert_int_equal(undecorated_sums_and_products(words, arrlenu(words)), 0);
    arrfree(words);
}

TEST(rounding_is_asked_for_in_a_valid_module) {
    uint32_t *words = spirv_made_exact(compiled("a * b"), (SpirvRequests){.round_to_even = true});
    const char *path = scratch_bytes("exact.spv", words, arrlenu(words) * sizeof *words);
    arrfree(words);
    assert_contains(shell_ok("spirv-val --target-env vulkan1.2 %s && spirv-dis %s", path, path),
                    "OpExecutionMode %main RoundingModeRTE 32");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_embedded_shader_is_exact),
        cmocka_unit_test(operations_that_differ_between_drivers_are_named),
        cmocka_unit_test(a_damaged_module_is_refused),
        cmocka_unit_test(no_sum_or_product_may_be_fused),
        cmocka_unit_test(rounding_is_asked_for_in_a_valid_module),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
