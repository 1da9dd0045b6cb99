// Which files of a project count, for which platform, and in what order.
#include "base/memory.h"
#include "support/testing.h"

#define POOL "r.Shadow.Virtual.MaxPhysicalPages"
#define EPIC_POOL 4096

static void system_pool(const char *path, int pages) {
    scratch_file(path, textf("[SystemSettings]\n" POOL "=%d\n", pages));
}

static Outcome settings(const char *arguments) {
    return shell("cd $SCRATCH && vsmsim settings %s --json", arguments);
}

static int pool(const char *arguments) {
    Outcome outcome = settings(arguments);
    assert_string_equal(outcome.err, "");
    return (int)number_at(parsed_json(outcome.out), POOL ".value");
}

TEST(each_file_overrides_those_that_the_engine_reads_before_it) {
    static const char *const rising[] = {
        "UE/Config/BaseEngine.ini",
        "UE/Config/Windows/BaseWindowsEngine.ini",
        "UE/Platforms/Windows/Config/BaseWindowsEngine.ini",
        "Game/Config/DefaultEngine.ini",
        "Game/Config/GeneratedEngine.ini",
        "UE/Config/Windows/WindowsEngine.ini",
        "Game/Config/Windows/WindowsEngine.ini",
        "Game/Platforms/Windows/Config/WindowsEngine.ini",
        "Game/Config/Windows/GeneratedWindowsEngine.ini",
        "Game/Config/UserEngine.ini",
    };
    scratch_file("Game/Config/DefaultScalability.ini", "");
    for (int i = 0; i < (int)COUNT_OF(rising); i++) {
        system_pool(rising[i], 100 + i);
        assert_int_equal(pool("--ini UE --ini Game"), 100 + i);
        assert_int_equal(pool("--ini UE/Config/ --ini Game/Config --device-profile Windows"), 100 + i);
    }
    system_pool("mine.ini", 7);
    assert_int_equal(pool("--ini Game --ini mine.ini"), 7);
    assert_int_equal(pool("--ini mine.ini --ini Game"), 109);
}

TEST(files_with_other_names_are_not_read) {
    static const char *const strays[] = {
        "Config/OldDefaultEngine.ini",
        "Config/DedicatedServerEngine.ini",
        "Config/WindowsEngine.ini",
        "Config/Engine.ini",
        "Config/MyConsoleVariables.ini",
        "Config/Backup/DefaultEngine.ini",
        "Config/Windows/DefaultEngine.ini",
        "Config/Windows/OldWindowsEngine.ini",
        "Config/Linux/LinuxEngine.ini",
        "Platforms/DefaultEngine.ini",
        "Platforms/Windows/WindowsEngine.ini",
        "Platforms/PS5/Config/PS5Engine.ini",
    };
    for (size_t i = 0; i < COUNT_OF(strays); i++)
        scratch_file(textf("Stray/%s", strays[i]), "[Startup]\n" POOL "=1\n");
    system_pool("Stray/Config/defaultengine.ini", 900);
    assert_int_equal(pool("--ini Stray"), 900);
    assert_int_equal(pool("--ini Stray/Config/OldDefaultEngine.ini"), 1);
    assert_fails(settings("--ini Stray/Config/Linux"), 2, "give --ini the file itself");
}

TEST(the_case_of_a_folder_does_not_matter) {
    system_pool("Lower/config/DefaultEngine.ini", 5);
    system_pool("Lower/platforms/ps5/config/PS5Engine.ini", 6);
    assert_int_equal(pool("--ini Lower"), 5);
    assert_int_equal(pool("--ini Lower --device-profile PS5"), 6);
    assert_int_equal(pool("--ini Lower/config --device-profile PS5"), 6);
}

TEST(the_profile_says_which_platform_it_is) {
    system_pool("Ports/Config/Windows/WindowsEngine.ini", 1);
    system_pool("Ports/Config/Android/AndroidEngine.ini", 2);
    system_pool("Ports/Platforms/PS5/Config/PS5Engine.ini", 3);
    system_pool("Ports/Platforms/Toaster/Config/ToasterEngine.ini", 4);
    scratch_file("Ports/Config/DefaultDeviceProfiles.ini",
                 "[Plain DeviceProfile]\n[Deck DeviceProfile]\nBaseProfileName=Windows\n"
                 "[Typed DeviceProfile]\nDeviceType=PS5\n[Child DeviceProfile]\nBaseProfileName=Typed\n"
                 "[Tablet DeviceProfile]\nBaseProfileName=Phone\n[Cheap DeviceProfile]\nBaseProfileName=Android_Low\n"
                 "[Based DeviceProfile]\n");
    scratch_file("Ports/Config/Android/AndroidDeviceProfiles.ini",
                 "[Phone DeviceProfile]\n[Plain DeviceProfile]\n[Twice DeviceProfile]\n"
                 "[Based DeviceProfile]\nBaseProfileName=Android\n");
    scratch_file("Ports/Platforms/PS5/Config/PS5DeviceProfiles.ini", "[Pro DeviceProfile]\n[Twice DeviceProfile]\n");
    static const struct {
        const char *profile;
        int pool;
    } cases[] = {{"Windows", 1}, {"WindowsEditor", 1}, {"Plain", 1},   {"Deck", 1},         {"android", 2},
                 {"Phone", 2},   {"Tablet", 2},        {"Cheap", 2},   {"Based", 2},        {"PS5", 3},
                 {"Child", 3},   {"Pro", 3},           {"Toaster", 4}, {"Linux", EPIC_POOL}};
    assert_int_equal(pool("--ini Ports"), 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (pool(textf("--ini Ports --device-profile %s", cases[i].profile)) != cases[i].pool)
            fail_msg("profile %s is not on platform %d", cases[i].profile, cases[i].pool);
    assert_fails(settings("--ini Ports --device-profile Twice"), 2, "both Android and PS5 define");
    assert_fails(settings("--ini Ports --device-profile Widnows"), 2, "did you mean Windows?");
    assert_fails(settings("--ini Ports --device-profile Android_Low"), 2, "no device profile Android_Low");
}

TEST(a_profile_outranks_system_settings_and_ignores_other_platforms) {
    system_pool("Tuned/Config/DefaultEngine.ini", 3000);
    assert_int_equal(pool("--ini Tuned --device-profile Windows"), 3000);
    scratch_file("Tuned/Config/DefaultDeviceProfiles.ini",
                 "[Windows DeviceProfile]\n+CVars=" POOL "=2500\n[WindowsServer DeviceProfile]\n+CVars=" POOL "=1\n"
                 "[Handheld DeviceProfile]\nBaseProfileName=Windows\n+CVars=" POOL "=600\n");
    scratch_file("Tuned/Config/IOS/IOSDeviceProfiles.ini", "[Handheld DeviceProfile]\n+CVars=" POOL "=64\n");
    assert_int_equal(pool("--ini Tuned"), 2500);
    assert_int_equal(pool("--ini Tuned --device-profile WindowsEditor"), 2500);
    assert_int_equal(pool("--ini Tuned --device-profile Handheld"), 600);
    scratch_file("Tuned/Config/Windows/WindowsDeviceProfiles.ini", "[Windows DeviceProfile]\n-CVars=" POOL "=2500\n");
    assert_int_equal(pool("--ini Tuned"), 3000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_file_overrides_those_that_the_engine_reads_before_it),
        cmocka_unit_test(files_with_other_names_are_not_read),
        cmocka_unit_test(the_case_of_a_folder_does_not_matter),
        cmocka_unit_test(the_profile_says_which_platform_it_is),
        cmocka_unit_test(a_profile_outranks_system_settings_and_ignores_other_platforms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
