#include "base/memory.h"
#include "support/testing.h"

#include <glob.h>

#define POOL "r.Shadow.Virtual.MaxPhysicalPages"

static double pool(const char *arguments) {
    return number_at(vsmsim_json("settings %s", arguments), POOL ".value");
}

static void assert_reads_as_the_clean_file(const char *path) {
    Outcome outcome = shell("vsmsim settings --ini %s --json | jq 'map_values(.value)'", path);
    assert_string_equal(outcome.err, "");
    assert_string_equal(outcome.out, shell_ok("vsmsim settings --set MaxPhysicalPages=777 --set DynamicHZB=1 --set "
                                              "ResolutionLodBiasLocal=0.5 --json | jq 'map_values(.value)'"));
}

TEST(every_quirk_gives_the_same_settings) {
    glob_t found;
    assert_int_equal(glob("tests/settings/quirks/*.ini", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        assert_reads_as_the_clean_file(found.gl_pathv[i]);
    globfree(&found);
    shell_ok("(cat tests/settings/quirks/unrelated-keys.ini; seq -f 'r.Lumen.Option%%g=1' 900) > $SCRATCH/many.ini");
    assert_reads_as_the_clean_file("$SCRATCH/many.ini");
}

TEST(priority_decides_and_not_file_order) {
    static const char *const rising[][2] = {
        {"DefaultScalability.ini", "[ShadowQuality@Cine]\n"},
        {"DefaultEngine.ini", "[/Script/Engine.RendererSettings]\n"},
        {"BaseEngine.ini", "[SystemSettings]\n"},
        {"DefaultEngine.ini", "[ConsoleVariables]\n"},
        {"DefaultDeviceProfiles.ini", "[Windows DeviceProfile]\n+CVars="},
        {"ConsoleVariables.ini", "[Startup]\n"},
    };
    const char *arguments = "--quality cinematic --ini $SCRATCH/Game --device-profile windows";
    scratch_file("Game/Config/DefaultDeviceProfiles.ini", "[Windows DeviceProfile]\n");
    assert_near(pool(arguments), 8192, 0);
    for (size_t i = 0; i < COUNT_OF(rising); i++) {
        const char *name = textf("Game/Config/%s", rising[i][0]);
        const char *earlier = file_exists(scratch_path(name)) ? file_text(scratch_path(name)) : "";
        const char *path = scratch_file(name, textf("%s" POOL "=%zu\n%s", rising[i][1], 100 + i, earlier));
        const cJSON *json = vsmsim_json("settings %s", arguments);
        assert_near(number_at(json, POOL ".value"), 100 + (double)i, 0);
        assert_string_equal(text_at(json, POOL ".source"), textf("%s:2", path));
    }
    assert_near(pool(textf("--set MaxPhysicalPages=5 %s", arguments)), 5, 0);
}

TEST(device_profiles_inherit_and_edit_their_arrays) {
    scratch_file("profiles.ini", "[A_name_that_is_a_good_deal_longer_than_fifty_characters DeviceProfile]\n"
                                 "BaseProfileName=Console\n"
                                 "[Handheld DeviceProfile]\nBaseProfileName=Console\n+CVars=\"" POOL " = 300\"\n"
                                 "[Console DeviceProfile]\nBaseProfileName=\n+CVars=" POOL "=200\n"
                                 "[Removed DeviceProfile]\n+CVars=" POOL "=1\n+CVars=" POOL "=2\n-CVars=" POOL "=2\n"
                                 "[Unique DeviceProfile]\n+CVars=" POOL "=1\n+CVars=" POOL "=2\n+CVars=" POOL "=1\n"
                                 "[Again DeviceProfile]\n+CVars=" POOL "=1\n+CVars=" POOL "=2\n.CVars=" POOL "=1\n"
                                 "[Cleared DeviceProfile]\n+CVars=" POOL "=1\n!CVars=ClearArray\n"
                                 "[Tiered DeviceProfile]\n+CVars=sg.ShadowQuality=1\n"
                                 "[Own DeviceProfile]\n+CVars=" POOL "=9\n+CVars=sg.ShadowQuality=1\n"
                                 "[Loop DeviceProfile]\nBaseProfileName=Loop\n"
                                 "[ShadowQuality@1]\n" POOL "=400\n");
    static const struct {
        const char *profile;
        double pool;
    } cases[] = {{"Handheld", 300}, {"A_name_that_is_a_good_deal_longer_than_fifty_characters", 200},
                 {"Removed", 1},    {"Unique", 2},
                 {"Again", 1},      {"Cleared", 2048},
                 {"Tiered", 400},   {"Own", 9}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_near(pool(textf("--ini $SCRATCH/profiles.ini --device-profile %s", cases[i].profile)), cases[i].pool, 0);
    assert_near(pool("--ini $SCRATCH/profiles.ini"), 2048, 0);
    assert_fails(vsmsim("settings --ini $SCRATCH/profiles.ini --device-profile Handhold"), 2, "did you mean Handheld?");
    assert_fails(vsmsim("settings --ini $SCRATCH/profiles.ini --device-profile Loop"), 2, "circle");
    assert_fails(vsmsim("settings --device-profile Console"), 2, "needs --ini");
}

TEST(utf16_with_a_mark_reads_as_utf8_does) {
    static const char *const orders[][2] = {{"\\xff\\xfe", "LE"}, {"\\xfe\\xff", "BE"}};
    static const char *const quirks[] = {"non-ascii-comments", "crlf", "lone-cr", "no-section", "long-lines"};
    for (size_t i = 0; i < COUNT_OF(orders) * COUNT_OF(quirks); i++) {
        shell_ok("{ printf '%s'; sed '1s/^\\xef\\xbb\\xbf//' tests/settings/quirks/%s.ini | iconv -c -f UTF-8 -t "
                 "UTF-16%s; } > $SCRATCH/wide.ini",
                 orders[i % 2][0], quirks[i / 2], orders[i % 2][1]);
        assert_reads_as_the_clean_file("$SCRATCH/wide.ini");
    }
    shell_ok("cd $SCRATCH && printf '; Zoë\\r\\n\\r\\n" POOL
             "=x\\r\\n' > plain && iconv -f UTF-8 -t UTF-16 plain > bad.ini && "
             "head -c -1 bad.ini > cut.ini && iconv -f UTF-8 -t UTF-16LE plain > unmarked.ini");
    assert_fails(vsmsim("settings --ini $SCRATCH/bad.ini"), 2, "bad.ini:3: " POOL " takes");
    assert_fails(vsmsim("settings --ini $SCRATCH/cut.ini"), 2, "not valid UTF-16");
    assert_fails(vsmsim("settings --ini $SCRATCH/unmarked.ini"), 2, "save it as UTF-8");
    assert_near(pool("--ini <(echo " POOL "=7)"), 7, 0);
}

TEST(a_folder_that_chooses_no_tier_is_epic_below_the_trace) {
    const char *trace = scratch_file(
        "own.jsonl", "{\"format\":\"vsmsim-trace\",\"version\":1,\"settings\":{\"MaxPhysicalPages\":300}}\n");
    const char *low = scratch_file(
        "low.jsonl", "{\"format\":\"vsmsim-trace\",\"version\":1,\"settings\":{\"sg.ShadowQuality\":0}}\n");
    scratch_file("Plain/Config/DefaultEngine.ini", "[SystemSettings]\nr.Shadow.Virtual.NormalBias=1\n");
    assert_near(pool("--ini $SCRATCH/Plain"), 4096, 0);
    assert_near(pool("--ini $SCRATCH/Plain/Config"), 4096, 0);
    assert_near(pool("--ini $SCRATCH/Plain/Config/DefaultEngine.ini"), 2048, 0);
    assert_near(pool("--ini $SCRATCH/Plain --set sg.ShadowQuality=-1"), 2048, 0);
    assert_near(pool("--ini $SCRATCH/Plain --quality low"), 512, 0);
    assert_near(pool(textf("--ini $SCRATCH/Plain %s", low)), 512, 0);
    const cJSON *json = vsmsim_json("settings --ini $SCRATCH/Plain %s", trace);
    assert_near(number_at(json, POOL ".value"), 300, 0);
    assert_near(number_at(json, "r.Shadow.Virtual.ResolutionLodBiasDirectional.value"), -1.5, 0);
    scratch_file("Plain/Config/DefaultScalability.ini", "[ShadowQuality@3]\n" POOL "=6000\n");
    assert_near(pool("--ini $SCRATCH/Plain"), 6000, 0);
    assert_near(pool(textf("--ini $SCRATCH/Plain %s", trace)), 300, 0);
    assert_near(pool(textf("--ini $SCRATCH/Plain %s --quality epic", trace)), 6000, 0);
}

TEST(the_resolution_follows_the_player_the_default_and_the_limits) {
    static const struct {
        const char *player, *project, *in_trace;
        double percentage; // of 2,000 rows
    } cases[] = {
        {"70", "", "", 70},
        {"70.000000", "r.ScreenPercentage=80", "", 80},
        {"70", "r.ScreenPercentage.Default=75", "\"r.ScreenPercentage\":50", 70},
        {"0", "", "\"r.ScreenPercentage\":50", 50},
        {"0", "r.ScreenPercentage.Default=75", "", 75},
        {"0", "r.ScreenPercentage.Default=75", "\"r.ScreenPercentage\":50", 50},
        {"0", "r.ScreenPercentage=0\nr.ScreenPercentage.Default=75", "", 75},
        {"0", "r.ScreenPercentage.Default=75\nr.ScreenPercentage.MaxResolution=1440", "", 72},
        {"0", "r.ScreenPercentage.Default=60\nr.ScreenPercentage.MaxResolution=1440", "", 60},
        {"25", "r.ScreenPercentage.MinResolution=720", "", 36},
        {"25", "r.ScreenPercentage.MinResolution=720\nr.ScreenPercentage.MaxResolution=600", "", 30},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scratch_file("Scaled/DefaultGameUserSettings.ini",
                     textf("[ScalabilityGroups]\nsg.ResolutionQuality=%s\n", cases[i].player));
        scratch_file("Scaled/DefaultEngine.ini", textf("[/Script/Engine.RendererSettings]\n%s\n", cases[i].project));
        const char *trace = scratch_file(
            "tall.jsonl",
            textf("{\"format\":\"vsmsim-trace\",\"version\":1,\"resolution\":[3000,2000],\"settings\":{%s}}\n",
                  cases[i].in_trace));
        assert_near(number_at(vsmsim_json("settings %s --ini $SCRATCH/Scaled", trace), "r.ScreenPercentage.value"),
                    cases[i].percentage, 0);
    }
}

TEST(other_scalability_groups_count_at_their_own_tier) {
    scratch_file("Groups/DefaultScalability.ini",
                 "[ViewDistanceQuality@1]\nr.ViewDistanceScale=0.3\n[ViewDistanceQuality@3]\nr.ViewDistanceScale=2\n");
    const char *command = "settings --ini $SCRATCH/Groups --quality medium";
    assert_near(number_at(vsmsim_json("%s", command), "r.ViewDistanceScale.value"), 2, 0);
    scratch_file("Groups/DefaultGameUserSettings.ini", "[ScalabilityGroups]\nsg.ViewDistanceQuality=1\n");
    assert_near(number_at(vsmsim_json("%s", command), "r.ViewDistanceScale.value"), 0.3, 0);
    assert_true(bool_at(vsmsim_json("%s", command), "r.ViewDistanceScale.simulated"));
}

TEST(the_players_tier_yields_to_quality) {
    scratch_file("DefaultGameUserSettings.ini", "[ScalabilityGroups]\nsg.ShadowQuality=3\n");
    assert_near(pool("--ini $SCRATCH/DefaultGameUserSettings.ini"), 4096, 0);
    assert_near(pool("--ini $SCRATCH/DefaultGameUserSettings.ini --quality low"), 512, 0);
}

TEST(nothing_is_dropped_in_silence) {
    static const struct {
        const char *text;
        int status;
        const char *message;
    } cases[] = {
        {"\n" POOL "=lots\n", 2, "Engine.ini:2: " POOL " takes a whole number from 1 to 32768, not 'lots'"},
        {"r.Shadow.Virtual.NormalBias=0,5\n", 2, "not '0,5'"},
        {"r.Shadow.Virtaul.MaxPhysicalPages=1\n", 0, "did you mean " POOL "?"},
        {"r.Shadow.Virtual.Cache.DynamicRes.MinLod=1\n", 0, "Engine.ini:1: unknown setting"},
        {"[/Script/Engine.Engine]\n" POOL "=1\n", 0, "Engine.ini:2: " POOL " is ignored under [/Script/Engine.Engine]"},
        {"[ShadowQuality@3]\n" POOL "=1\n", 0, "is ignored under [ShadowQuality@3]"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(vsmsim("settings --ini %s", scratch_file("DefaultEngine.ini", cases[i].text)), cases[i].status,
                     cases[i].message);
    const char *tiers = scratch_file("tiers.ini", "[ShadowQuality@0]\n" POOL "=0\n");
    assert_fails(vsmsim("settings --ini %s", tiers), 0, "no tier is chosen");
    assert_fails(vsmsim("settings --ini %s --quality low", tiers), 2, "tiers.ini:2");
    assert_near(pool(textf("--ini %s --quality epic", tiers)), 4096, 0);
    scratch_file("notes/DefaultInput.ini", "");
    assert_fails(vsmsim("settings --ini $SCRATCH/notes"), 2, "no config file");
}

TEST(scenario_pinned_setting) {
    static const char *const tiers[] = {"--quality low", "--quality epic", "--set sg.ShadowQuality=4"};
    static const double rays[] = {0, 8, 16};
    for (size_t i = 0; i < COUNT_OF(tiers); i++) {
        Outcome outcome = vsmsim("settings --ini traces/pinned-setting %s --json", tiers[i]);
        const cJSON *json = parsed_json(outcome.out);
        assert_near(number_at(json, POOL ".value"), 768, 0);
        assert_string_equal(text_at(json, POOL ".source"), "traces/pinned-setting/Config/DefaultEngine.ini:4");
        assert_near(number_at(json, "r.Shadow.Virtual.SMRT.RayCountDirectional.value"), rays[i], 0);
        assert_fails(outcome, 0, "DefaultEngine.ini:6: unknown setting");
        assert_contains(outcome.err, "did you mean r.Shadow.Virtual.ResolutionLodBiasDirectional?");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_quirk_gives_the_same_settings),
        cmocka_unit_test(priority_decides_and_not_file_order),
        cmocka_unit_test(device_profiles_inherit_and_edit_their_arrays),
        cmocka_unit_test(utf16_with_a_mark_reads_as_utf8_does),
        cmocka_unit_test(a_folder_that_chooses_no_tier_is_epic_below_the_trace),
        cmocka_unit_test(the_resolution_follows_the_player_the_default_and_the_limits),
        cmocka_unit_test(other_scalability_groups_count_at_their_own_tier),
        cmocka_unit_test(the_players_tier_yields_to_quality),
        cmocka_unit_test(nothing_is_dropped_in_silence),
        cmocka_unit_test(scenario_pinned_setting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
