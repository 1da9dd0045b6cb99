#include "support/drift.h"
#include "support/patrol.h"

#define MRU \
    "// Evicts the newest.\nPARAMETER bool newest = true;\n\nuint rank(Page page) {\n    return newest ? page.age : " \
    "~page.age;\n}\n"

static const char *run_words(void) {
    static const char *words;
    if (!words)
        words = textf("run %s --frames 24 --set MaxPhysicalPages=56 --set DynamicRes.MaxResolutionLodBias=0",
                      patrol_trace(""));
    return words;
}

static const char *frames_with(const char *options) {
    return shell_ok("vsmsim %s -o - %s | grep '\"type\":\"frame\"'", run_words(), options);
}

static Outcome run_with(const char *options) {
    return vsmsim("%s -o /dev/null %s", run_words(), options);
}

TEST(shipped_policies_are_exact_and_listed) {
    size_t count;
    const ShippedPolicy *shipped = policies_shipped(&count);
    const char *list = shell_ok("vsmsim policies"), *manual = file_text("docs/policies.md");
    for (size_t i = 0; i < count; i++) {
        assert_true(spirv_check_exact(shipped[i].code, &(Error){0}));
        assert_contains(list, textf("Policy=%s ", shipped[i].name));
        assert_contains(manual, textf("| `%s` |", shipped[i].name));
        PolicyTraits traits = policy_traits(shipped[i].code);
        for (size_t p = 0; p < traits.parameter_count; p++)
            assert_contains(manual, textf("`%s`", traits.parameters[p].name));
    }
    assert_contains(list, "sim.Policy.seed=1\n");
    assert_string_equal(shell_ok("vsmsim policies fifo"), file_text("shaders/features/policy/eviction/fifo.glsl"));
    assert_fails(vsmsim("policies lfru"), 2, "did you mean");
}

TEST(a_users_policy_runs_as_glsl_or_compiled) {
    scratch_file("it's $mine;/mru.glsl", MRU);
    const char *mine = frames_with("--set sim.Policy=\"$SCRATCH/it's \\$mine;/mru.glsl\"");
    assert_string_not_equal(mine, frames_with(""));
    assert_contains(shell_ok("vsmsim policies $SCRATCH/it*/mru.glsl -o $SCRATCH/mru.spv"), "sim.Policy.newest=1");
    assert_string_equal(frames_with("--set sim.Policy=$SCRATCH/mru.spv --set sim.policy.NEWEST=0"), frames_with(""));
    scratch_file("config/DefaultEngine.ini", "[SystemSettings]\nsim.Policy=../mru.spv\n");
    assert_string_equal(frames_with("--ini $SCRATCH/config/DefaultEngine.ini"), mine);
    assert_int_equal(shell("PATH= $VSMSIM %s -o /dev/null --set sim.Policy=$SCRATCH/mru.spv", run_words()).status, 0);
    assert_fails(shell("PATH= $VSMSIM policies $SCRATCH/it*/mru.glsl"), 3, "cannot run glslc");
    assert_fails(vsmsim("%s --set sim.Policy=$SCRATCH/mru.spv -o $SCRATCH/mru.spv", run_words()), 2, "mru.spv");
}

TEST(a_file_from_any_editor_compiles_the_same) {
    scratch_file("plain.glsl", "uint rank(Page page) {\n    return page.uses;\n}\n");
    scratch_file("windows.GLSL", "\xef\xbb\xbfuint rank(Page page) { // gr\xc3\xb6\xc3\x9f"
                                 "er\r\n\treturn page.uses;\r\n} // end");
    shell_ok("cd $SCRATCH && vsmsim policies plain.glsl -o a.spv && vsmsim policies windows.GLSL -o b.spv && cmp a.spv "
             "b.spv");
}

TEST(faults_are_named_at_their_line) {
    static const char *const cases[][2] = {
        {"\nuint rank(Page page) {\n    return page.agee;\n}\n", "bad.glsl:3: error: 'agee'"},
        {"uint rank(Page page) {\r\r    return 1u\r}\r", "bad.glsl:4: error:"},
        {"uint rank(Page page) {\r\n\r\n    return 1u\r\n}\r\n", "bad.glsl:4: error:"},
        {"uint rank(Page page) {\n    float x = page.distance;\n    x = sqrt(x);\n    return in_order(x);\n}\n",
         "bad.glsl:3: it uses a square root"},
        {"uint rank(Page page) {\n    return in_order(1.0 / page.size);\n}\n", "bad.glsl:2: it uses float division"},
        {"uint rank(Page page) {\n    return 1u;\n", "bad.glsl: after its end"},
        {"#include \"bad.glsl\"\n", "bad.glsl:1: error: '#include'"},
        {"uint rank(Page page) { return uint(double(page.age) * 2.0lf); }", "only 32-bit numbers"},
        {"uint rnak(Page page) { return 1u; }", "defines neither"},
        {"", "defines neither"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(vsmsim("policies %s", scratch_file("bad.glsl", cases[i][0])), 2, cases[i][1]);
    assert_fails(vsmsim("policies %s", scratch_bytes("bad.glsl", "\xff\xfeu\0i\0", 6)), 2, "UTF-16");
    assert_fails(run_with("--set sim.Policy=missing.glsl"), 2, "missing.glsl");
    assert_fails(run_with("--set sim.InvalidationPolicy=shaders/features/policy/eviction/lru.glsl"), 2,
                 "must define `uint schedule");
}

TEST(damaged_code_never_reaches_the_driver) {
    shell_ok("vsmsim policies shaders/features/policy/eviction/fifo.glsl -o $SCRATCH/whole.spv");
    assert_fails(shell("cd $SCRATCH; head -c -4 whole.spv >cut.spv; vsmsim policies cut.spv"), 2, "damaged");
    assert_fails(shell("cd $SCRATCH; sed s/lifetime/lifetimE/ whole.spv >other.spv; vsmsim policies other.spv"), 2,
                 "damaged");
    assert_fails(vsmsim("policies %s", scratch_file("text.spv", "just some text, twenty-eight")), 2,
                 "not a SPIR-V module");
}

TEST(names_and_parameters_are_checked) {
    assert_fails(run_with("--set sim.Policy=optiml"), 2, "did you mean optimal?");
    assert_fails(run_with("--set sim.Policy=random --set sim.Policy.sead=2"), 2, "did you mean seed?");
    assert_fails(run_with("--set sim.Policy.anything=2"), 2, "lru has no such parameter");
    assert_fails(run_with("--set sim.Policy=random --set sim.Policy.seed=-1"), 2, "whole number from 0");
    assert_fails(run_with("--set sim.Policy.seed=2"), 0, "sim.Policy.seed has no effect on lru");
    assert_fails(run_with("--set sim.InvalidationBudget=2"), 0, "sim.InvalidationBudget has no effect");
}

TEST(a_trace_cannot_name_a_file) {
    const char *policy = scratch_file("mru.glsl", MRU);
    const char *in_header = textf("{'format':'vsmsim-trace','version':1,'settings':{'sim.Policy':'%s'}}\n", policy);
    const char *in_event =
        TRACE_HEADER FRAME(0, "") FRAME(1, "{'op':'set','settings':{'SIM.invalidationpolicy':'x.SPV'}}");
    assert_fails(vsmsim("run %s -o /dev/null", quoted_file("a.jsonl", in_header)), 2,
                 "a.jsonl:1: a trace may not name a file");
    assert_fails(vsmsim("run %s -o /dev/null", quoted_file("b.jsonl", in_event)), 2,
                 "b.jsonl:3: a trace may not name a file");
}

TEST(optimal_needs_a_file_and_keeps_the_frames_before_a_fault) {
    const char *trace = patrol_trace("");
    assert_fails(shell("vsmsim run - -o /dev/null --set sim.Policy=optimal <%s", trace), 2, "reads the trace twice");
    Outcome broken =
        shell("(grep -v '\"frame\":[1-9][0-9]' %s; echo '{\"frame\":10}'; echo '{oops}') >$SCRATCH/broken.jsonl;"
              "vsmsim run $SCRATCH/broken.jsonl -o - --set sim.Policy=optimal",
              trace);
    assert_fails(broken, 2, "broken.jsonl:");
    assert_contains(broken.out, "\"frame\":9,");
}

TEST(what_cannot_know_its_costs_is_refused) {
    assert_fails(run_with("--set sim.Policy=optimal --set sim.ResolutionPolicy=budget"), 2, "knows the future");
    assert_fails(run_with("--set sim.LightPolicy=shaders/features/policy/eviction/lru.glsl"), 2,
                 "must define `uint pose");
    const char *late = quoted_file(
        "late.jsonl", TRACE_HEADER FRAME(0, "") FRAME(1, "{'op':'set','settings':{'sim.ResolutionPolicy':'budget'}}"));
    assert_int_equal(vsmsim("run %s -o /dev/null", late).status, 0);
    assert_fails(vsmsim("run %s -o /dev/null --counters pages.new", late), 2, "choose it before the first frame");
}

static void assert_same_on_swiftshader(const char *name, const char *sweep) {
    shell_ok("cd $SCRATCH; %s -o %s1 && VK_DRIVER_FILES=/usr/lib/chromium/vk_swiftshader_icd.json %s -o %s2", sweep,
             name, sweep, name);
    assert_contains(shell_ok("find $SCRATCH/%s2 -name '*.zst' -exec zstdcat {} +", name), "SwiftShader");
    assert_true(bool_at(vsmsim_json("diff $SCRATCH/%s1 $SCRATCH/%s2", name, name), "equal"));
}

TEST(swiftshader_gives_the_same_bytes) {
    const char *sweep =
        textf("vsmsim sweep %s --frames 30 --hash-depth --set MaxPhysicalPages=56 --set UseReceiverMaskDirectional=0 "
              "--set sim.InvalidationPolicy=closest --set sim.InvalidationBudget=1 "
              "--vary sim.Policy=fifo,lfu,random,nearest,cost,lhd,worth,optimal",
              patrol_trace(ADD("flag", "box", "'scale':6,'deforming':true")));
    assert_same_on_swiftshader("pages", sweep);
    assert_same_on_swiftshader("lights", textf("vsmsim sweep %s --frames 10 --hash-depth --set MaxPhysicalPages=128 "
                                               "--vary sim.LightPolicy=step,stagger --set sim.ResolutionPolicy=budget "
                                               "--set sim.ResolutionPolicy.target=3000",
                                               drifting_trace(DRIFT_ALL)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shipped_policies_are_exact_and_listed),
        cmocka_unit_test(a_users_policy_runs_as_glsl_or_compiled),
        cmocka_unit_test(a_file_from_any_editor_compiles_the_same),
        cmocka_unit_test(faults_are_named_at_their_line),
        cmocka_unit_test(damaged_code_never_reaches_the_driver),
        cmocka_unit_test(names_and_parameters_are_checked),
        cmocka_unit_test(a_trace_cannot_name_a_file),
        cmocka_unit_test(optimal_needs_a_file_and_keeps_the_frames_before_a_fault),
        cmocka_unit_test(what_cannot_know_its_costs_is_refused),
        cmocka_unit_test(swiftshader_gives_the_same_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
