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

TEST(a_platforms_folder_counts_only_for_its_profiles) {
    scratch_file("ports/DefaultEngine.ini", "[SystemSettings]\n" POOL "=1\n");
    scratch_file("ports/Android/AndroidEngine.ini", "[SystemSettings]\n" POOL "=2\n");
    scratch_file("ports/Android/AndroidDeviceProfiles.ini", "[Phone DeviceProfile]\nBaseProfileName=Android\n");
    scratch_file("ports/Windows/WindowsEngine.ini", "[SystemSettings]\n" POOL "=3\n");
    assert_near(pool("--ini $SCRATCH/ports"), 1, 0);
    assert_near(pool("--ini $SCRATCH/ports --device-profile Phone"), 2, 0);
    assert_near(pool("--ini $SCRATCH/ports/ --device-profile Windows"), 3, 0);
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
        cmocka_unit_test(a_platforms_folder_counts_only_for_its_profiles),
        cmocka_unit_test(the_players_tier_yields_to_quality),
        cmocka_unit_test(nothing_is_dropped_in_silence),
        cmocka_unit_test(scenario_pinned_setting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
