#include "base/memory.h"
#include "settings/layers.h"
#include "settings/names.h"
#include "support/testing.h"

static Error error;

static Settings assign(SettingLayers *layers, SettingLayer layer, const char *pair, const char *source) {
    Settings settings = {0};
    if (!setting_layers_assign_pair(layers, layer, pair, source, &error) ||
        !setting_layers_resolve(layers, &settings, &error))
        fail_msg("%s", error.message);
    return settings;
}

static int pool_after(SettingLayers *layers, SettingLayer layer, const char *pair, const char *source) {
    Settings settings = assign(layers, layer, pair, source);
    return settings_int(&settings, SETTING_MAX_PHYSICAL_PAGES);
}

TEST(every_default_and_tier_value_is_in_range) {
    Settings settings = settings_defaults();
    for (const SettingInfo *info = setting_table; info < setting_table + SETTING_COUNT; info++)
        assert_true(settings_assign(&settings, info->name, info->initial, &error));
    for (const TierSetting *row = tier_settings; row < tier_settings + TIER_SETTING_COUNT; row++)
        for (int tier = 0; tier < TIER_COUNT; tier++)
            assert_true(settings_assign(&settings, setting_table[row->id].name, row->values[tier], &error));
}

TEST(a_trace_never_beats_the_command_line) {
    SettingLayers layers = {0};
    assert_int_equal(pool_after(&layers, LAYER_TRACE, "MaxPhysicalPages=1", "t:1"), 1);
    assert_int_equal(pool_after(&layers, LAYER_QUALITY, "sg.ShadowQuality=epic", "--quality"), 4096);
    assert_int_equal(pool_after(&layers, LAYER_TRACE, "MaxPhysicalPages=2", "t:2"), 4096);
    SettingLayers varied = setting_layers_copy(&layers);
    assert_int_equal(pool_after(&varied, LAYER_VARY, "sg.ShadowQuality=0", "--vary"), 512);
    assert_int_equal(pool_after(&varied, LAYER_VARY, "maxphysicalpages=3", "--vary"), 3);
    assert_int_equal(pool_after(&varied, LAYER_SET, "MaxPhysicalPages=4", "--set"), 3);
    assert_int_equal(pool_after(&layers, LAYER_TRACE, "sg.ShadowQuality=0", "t:3"), 4096);
    setting_layers_free(&varied);
    setting_layers_free(&layers);
}

TEST(a_traces_tier_spares_its_own_line_and_replaces_earlier_ones) {
    SettingLayers layers = {0};
    assign(&layers, LAYER_TRACE, "MaxPhysicalPages=1", "t:1");
    assert_int_equal(pool_after(&layers, LAYER_TRACE, "sg.ShadowQuality=3", "t:1"), 1);
    assert_int_equal(pool_after(&layers, LAYER_TRACE, "sg.ShadowQuality=4", "t:2"), 8192);
    for (int i = 0; i < 1100; i++)
        assert_int_equal(pool_after(&layers, LAYER_TRACE, "MaxPhysicalPages=2", "t:3"), 2);
    setting_layers_free(&layers);
}

TEST(policies_have_parameters) {
    SettingLayers layers = {0};
    assign(&layers, LAYER_TRACE, "sim.Policy.decay=0.5", "t:1");
    assign(&layers, LAYER_SET, "sim.InvalidationPolicy.Age=3", "--set");
    Settings settings = assign(&layers, LAYER_SET, "SIM.POLICY.Decay=0.25", "--set");
    size_t count = 0;
    assert_near(settings_parameters(&settings, SETTING_SIM_POLICY, &count)->value, 0.25, 0);
    assert_int_equal(count, 1);
    assert_near(settings_parameter(&settings, SETTING_SIM_INVALIDATION_POLICY, "age", -1), 3, 0);
    assert_near(settings_parameter(&settings, SETTING_SIM_POLICY, "age", -1), -1, 0);
    for (int i = 1; i <= MAX_POLICY_PARAMETERS; i++)
        assert_int_equal(settings_assign(&settings, textf("sim.Policy.p%d", i), "1", &error),
                         i < MAX_POLICY_PARAMETERS);
    setting_layers_free(&layers);
}

TEST(only_some_changes_reset_the_cache) {
    static const char *const changes[][2] = {{"NormalBias", "2"},
                                             {"MaxPhysicalPages", "2048"},
                                             {"MaxPhysicalPages", "64"},
                                             {"sim.Policy", "fifo"},
                                             {"sim.Policy.a", "1"}};
    Settings before = settings_defaults();
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        Settings after = before;
        assert_true(settings_assign(&after, changes[i][0], changes[i][1], &error));
        assert_int_equal(settings_reset_cache(&before, &after), i >= 2);
    }
}

TEST(the_command_line_refuses_what_it_does_not_understand) {
    static const char *const cases[][2] = {
        {"--set MaxPhysicalPage=1", "did you mean r.Shadow.Virtual.MaxPhysicalPages?"},
        {"--set SMRT.RayCountLocl=1", "did you mean r.Shadow.Virtual.SMRT.RayCountLocal?"},
        {"--set SMRT.MaxSlopeBiasLocl=1", "did you mean r.Shadow.Virtual.SMRT.MaxSlopeBiasLocal?"},
        {"--set r.Shadow.RadiusTreshold=1", "did you mean r.Shadow.RadiusThreshold?"},
        {"--set FirstLevel=7", "Clipmap.FirstLevel?"},
        {"--set MaxPhysicalPages", "NAME=VALUE"},
        {"--set MaxPhysicalPages=", "from 1 to 32768"},
        {"--set MaxPhysicalPages=32769", "from 1 to 32768"},
        {"--set MaxPhysicalPages=1.5", "whole number"},
        {"--set NormalBias=nan", "not 'nan'"},
        {"--set sim.Policy.a=b", "takes a number"},
        {"--set Clipmap.FirstLevel=23", "above Clipmap.LastLevel"},
        {"--quality ultra", "low, medium"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(vsmsim("settings %s", cases[i][0]), 2, cases[i][1]);
    const cJSON *json = vsmsim_json("settings --set Cache.StaticSeparate.FramesStaticThreshold=7 --set Visualize=mip");
    assert_near(number_at(json, "r.Shadow.Virtual.Cache.FramesStaticThreshold.value"), 7, 0);
    assert_string_equal(text_at(json, "r.Shadow.Virtual.Visualize.value"), "mip");
    assert_near(number_at(vsmsim_json("settings --set r.ScreenPercentage=0"), "r.ScreenPercentage.value"), 100, 0);
}

TEST(a_traces_unknown_names_are_warnings) {
    const char *trace =
        scratch_file("t.jsonl", "{\"format\":\"vsmsim-trace\",\"version\":1,\"settings\":{\"Cache\":false,"
                                "\"r.Shadow.Virtual.Cahce\":0,\"r.Lumen.Thing\":1}}\n{\"frame\":0}\n");
    Outcome outcome = vsmsim("settings %s --json", trace);
    assert_fails(outcome, 0, "t.jsonl:1: unknown setting r.Shadow.Virtual.Cahce");
    assert_lacks(outcome.err, "Lumen");
    assert_string_equal(text_at(parsed_json(outcome.out), "r.Shadow.Virtual.Cache.source"), textf("%s:1", trace));
}

TEST(each_unsimulated_variable_is_found_by_its_own_name) {
    for (const UnsimulatedVariable *variable = unsimulated_variables; variable->name; variable++) {
        if (unsimulated_is_pattern(variable))
            continue;
        assert_ptr_equal(setting_name_find(variable->name).unsimulated, variable);
        assert_string_equal(setting_name_find(setting_name_short(variable->name)).full, variable->name);
        assert_true(setting_name_concerns_us(variable->name));
    }
}

TEST(every_variable_of_a_real_engine_is_known_with_its_default) {
    char *rest = copy_text(file_text(data_path("engine/variables.tsv"))), *text = rest;
    size_t defaults = 0;
    strsep(&rest, "\n");
    while (rest && *rest) {
        const char *name = strsep(&rest, "\t"), *value = strsep(&rest, "\t"), *set_by = strsep(&rest, "\n");
        SettingName found = setting_name_find(name);
        Settings settings = settings_defaults();
        if (!setting_name_concerns_us(name) || !settings_assign(&settings, name, value, &error))
            fail_msg("%s=%s is not accepted", name, value);
        if (!found.unsimulated || (strcmp(set_by, "Constructor") != 0 && strcmp(set_by, "Scalability") != 0))
            continue;
        if (!unsimulated_is_default(found.unsimulated, value))
            fail_msg("the default of %s is %s", name, value);
        defaults++;
    }
    assert_true(defaults > 0);
    free(text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_default_and_tier_value_is_in_range),
        cmocka_unit_test(a_trace_never_beats_the_command_line),
        cmocka_unit_test(a_traces_tier_spares_its_own_line_and_replaces_earlier_ones),
        cmocka_unit_test(policies_have_parameters),
        cmocka_unit_test(only_some_changes_reset_the_cache),
        cmocka_unit_test(the_command_line_refuses_what_it_does_not_understand),
        cmocka_unit_test(a_traces_unknown_names_are_warnings),
        cmocka_unit_test(each_unsimulated_variable_is_found_by_its_own_name),
        cmocka_unit_test(every_variable_of_a_real_engine_is_known_with_its_default),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
