#include "support/blockout.h"

#define HEADING \
    "EVENTS,FrameTime,Log/Count,View/PosX,View/PosY,View/PosZ,View/ForwardX,View/ForwardY,View/ForwardZ," \
    "View/UpX,View/UpY,View/UpZ,Log/Count"
// Facing +X, and facing +Y.
#define AHEAD "1,0,0,0,0,1,0"
#define RIGHT "0,1,0,0,0,1,0"
#define ENDING HEADING ",GPU/ShadowDepths\n[HasHeaderRowAtEnd],1,[commandline],\" -map \"A, B\n"

static const char *model;

static int write_model(void **state) {
    (void)state;
    model = blockout("level/yard.gltf", "0", "{" SQUARE ",'scale':[50,1,50]}", NULL);
    return 0;
}

static const Scene *follow(const char *text, const char *options) {
    scratch_file("Profile (1).csv", text);
    return play_imported(model, textf("--camera-path 'Profile (1).csv' %s", options));
}

static const char *imported(const char *query) {
    return shell_ok("jq -cs '%s' $SCRATCH/imported.jsonl", query);
}

static int frame_count(void) {
    return (int)number_at(vsmsim_json("info $SCRATCH/imported.jsonl"), "frames");
}

// At (1, 2, 3) m, facing +X and 30 degrees up, rolled so that its right side points down.
TEST(both_formats_give_the_pose_of_the_rotator) {
    static const char *const forms[] = {
        HEADING "\n,16,0,100,300,200,0.8660254,0,0.5,0,1,0,0\n" ENDING,
        "BugItGo 100 300 200 30 0 90",
        "\xef\xbb\xbf[12:00]Log: BugItGo to: X=1\r\n[12:01]Log: BugIt Generated: bugitgo  100.0 300 200 30 0 90\r\n",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const Camera *camera = &follow(forms[i], "")->cameras[0];
        assert_vec3(camera->position, 1, 2, 3);
        assert_near(vec3_length(vec3_sub(camera->forward, (Vec3){sqrt(0.75), 0.5, 0})), 0, 1e-6);
        assert_near(vec3_length(vec3_sub(camera->right, (Vec3){0.5, -sqrt(0.75), 0})), 0, 1e-6);
        assert_int_equal(frame_count(), 1);
    }
    follow("BugItGo 0 0 0 0 0 0\nBugItGo 600 0 0 0 0 0\n", "--path-rate 10");
    assert_vec3(play_next()->cameras[0].position, 1, 0, 0);
}

TEST(a_row_is_a_frame_at_its_own_time) {
    const char *capture = HEADING "\n,10,0\nLoaded \xe9,40,0,100,0,0," AHEAD "\n,5,0,0,0,0,0,0,0,0,0,0,0,0.3\n"
                                  "Fight,20,0,110,0,0," AHEAD ",0.3\n" ENDING;
    static const double times[] = {0, 0.01, 0.05, 0.055}, places[] = {1, 1, 1, 1.1};
    const Scene *scene = follow(capture, "");
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        scene = i ? play_next() : scene;
        assert_near(scene->time, times[i], 1e-12);
        assert_vec3(scene->cameras[0].position, places[i], 0, 0);
    }
    assert_int_equal(frame_count(), 4);
    assert_string_equal(imported("[.[].events[]?.label // empty]"), "[\"Loaded ?\",\"Fight\"]\n");
    follow(capture, "--duration 0.03");
    assert_int_equal(frame_count(), 2);
    follow(capture, "--fps 200");
    assert_int_equal(frame_count(), 12);
}

TEST(jumps_are_cuts_but_speed_and_hitches_are_not) {
    const char *text = HEADING "\n";
    double x = 0;
    for (int row = 0; row < 20; row++) {
        int milliseconds = row == 4 || row == 8 ? 200 : 10;
        x += row == 12 ? 9000 : row == 4 || row == 9 ? 6000 : 300; // 300 m/s
        text = textf("%s,%d,0,%g,0,0,%s\n", text, milliseconds, x, row < 16 ? AHEAD : RIGHT);
    }
    follow(text, "");
    assert_string_equal(imported("[.[] | select(any(.events[]?; .cut)) | .frame]"), "[12,16]\n");
}

TEST(a_capture_may_be_cut_off_anywhere) {
    const char *rows = HEADING "\n,16,0,0,0,0," AHEAD "\n,16,0,1,0,0," AHEAD ",0.3\n";
    const char *endings[] = {"", ",16,0,2,0,0,1,0", "EVE", "EVENTS,FrameTime,Lo",
                             textf("%s,GPU/ShadowDepths\n[Has", HEADING)};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        follow(textf("%s%s", rows, endings[i]), "");
        assert_int_equal(strstr(import_output(), "cut off before its whole heading") != NULL, i < 4);
        assert_int_equal(frame_count(), 2);
    }
    shell_ok("cd $SCRATCH && vsmsim import %s --camera-path - -o imported.jsonl < %s", model,
             scratch_file("piped", rows));
    assert_int_equal(frame_count(), 2);
}

TEST(faults_are_named) {
    static const char *const cases[][2] = {
        {"EVENTS,FrameTime\n,16\n", "no column View/PosX"},
        {HEADING "\n,16\n" ENDING, "no frame of the capture has a view"},
        {HEADING "\n,-1,0,0,0,0," AHEAD "\n", "bad.csv:2: FrameTime is -1 ms"},
        {HEADING "\n,16,0,far,0,0," AHEAD "\n", "bad.csv:2: View/PosX: 'far' is not a number"},
        {HEADING "\n,16,0,0,0,0,1,0,0,1,0,0\n", "bad.csv:2: View/Forward and View/Up"},
        {HEADING "\n,16,0,1e12,0,0," AHEAD "\n", "bad.csv:2: the position is more than"},
        {HEADING "\n" ENDING HEADING "\n,16\n", "bad.csv:5: a frame after the capture's end"},
        {"BugItGo 0 0 0 0 0 0\nBugItGo 1 2 3\n", "bad.csv:2: BugItGo needs six numbers"},
    };
    const char *command = textf("import %s -o $SCRATCH/refused.jsonl --camera-path", model);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(vsmsim("%s %s", command, scratch_file("bad.csv", cases[i][0])), 2, cases[i][1]);
    assert_fails(vsmsim("%s $SCRATCH/bad.csv --path-space unity", command), 2, "is in Unreal's space");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_formats_give_the_pose_of_the_rotator),
        cmocka_unit_test(a_row_is_a_frame_at_its_own_time),
        cmocka_unit_test(jumps_are_cuts_but_speed_and_hitches_are_not),
        cmocka_unit_test(a_capture_may_be_cut_off_anywhere),
        cmocka_unit_test(faults_are_named),
    };
    return cmocka_run_group_tests(tests, write_model, NULL);
}
