#include "support/blockout.h"

static const char *model;

static int write_model(void **state) {
    (void)state;
    model = blockout("level/yard.gltf", "0,1", "{" SQUARE ",'scale':[50,1,50]},{" LENS "}", NULL);
    return 0;
}

static const Camera *follow(const char *path, const char *options) {
    scratch_file("path.txt", path);
    return &play_imported(model, textf("--camera-path path.txt %s", options))->cameras[0];
}

static void assert_close(Vec3 value, double x, double y, double z) {
    assert_near(vec3_length(vec3_sub(value, (Vec3){x, y, z})), 0, 1e-6);
}

static Outcome refusal(const char *path) {
    return vsmsim("import %s --camera-path %s -o $SCRATCH/refused.jsonl", model, scratch_file("bad.csv", path));
}

// At (1, 2, 3), facing +X and 30 degrees up, rolled so that its right side points down.
TEST(one_pose_is_the_same_in_every_space) {
    static const char *const cases[][2] = {
        {"x,y,z,pitch,yaw,roll\n1,2,3,30,-90,-90\n", "gltf"},
        {"x,y,z,pitch,yaw,roll\n100,300,200,30,0,90\n", "unreal"},
        {"x (m),y (m),z (m),pitch (rad),yaw,roll\n1,3,2,0.52359877559830,0,90\n", "unreal"},
        {"x,y,z,pitch,yaw,roll\n-1,2,3,-30,-90,-90\n", "unity"},
        {"x,y,z,pitch,yaw,roll\n1,-3,2,180,0,60\n", "blender"},
        {"x,y,z,pitch,yaw,roll\n1,-3,2,60,0,0\n", "tum"},
        {"# time x y z qx qy qz qw\n1305031098.6 1 -3 2 0 0.5 0 0.8660254038\n", NULL},
        {"timestamp,tx,ty,tz,qx,qy,qz,qw\n0,1,-3,2,0,0.5,0,0.8660254038\n", NULL},
        {"0.5 0 0.8660254038 1  0.8660254038 0 -0.5 -2  0 1 0 -3\n", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Camera *camera = follow(cases[i][0], cases[i][1] ? textf("--path-space %s", cases[i][1]) : "");
        assert_close(camera->position, 1, 2, 3);
        assert_close(camera->forward, sqrt(0.75), 0.5, 0);
        assert_close(camera->right, 0.5, -sqrt(0.75), 0);
        assert_true(camera->ortho_width == 0);
    }
}

TEST(rows_are_resampled_to_the_frame_rate) {
    const Camera *camera = follow("time,x,y,z,yaw,fov\n100,0,0,0,350,60\n101,8,0,0,70,100\n", "--fps 4");
    play_next();
    assert_close(camera->position, 2, 0, 0);
    assert_close(camera->forward, -sin(PI / 18), 0, -cos(PI / 18)); // the short way, through 0
    assert_near(camera->fov, 70 * PI / 180, 1e-9);
    assert_near(number_at(vsmsim_json("info $SCRATCH/imported.jsonl"), "frames"), 5, 0);
}

TEST(a_cut_jumps_and_a_mark_names_its_stretch) {
    const Camera *camera = follow("time,x,y,z,yaw,cut,mark\n0,0,0,0,0,,\n0.034,9,0,0,0,TRUE,\"Hall, east\"\n"
                                  "0.034,10,0,0,0,,\n0.0666667,10,4,0,0,no,\n",
                                  "");
    assert_null(play_next()->mark);
    assert_true(camera->position.x == 0 && !camera->cut);
    assert_string_equal(play_next()->mark, "Hall, east");
    assert_true(camera->position.x >= 9 && camera->cut);
    play_next();
    assert_true(camera->position.x == 10 && !camera->cut);
    assert_near(camera->position.y, 2, 0.05);
}

TEST(a_path_without_angles_looks_at_its_target_or_ahead) {
    assert_close(follow("x,y,z,target x,target y,target z\n0,3,0,4,0,0\n", "")->forward, 0.8, -0.6, 0);
    const Camera *camera = follow("x,y,z\n0,0,0\n0,0,0\n0,0,5\n", "--path-origin 0,1.5,0");
    assert_close(camera->forward, 0, 0, 1);
    assert_close(camera->position, 0, 1.5, 0);
}

TEST(kitti_runs_at_ten_rows_a_second) {
    const Camera *camera = follow("1 0 0 0 0 1 0 0 0 0 1 0\n1 0 0 0 0 1 0 0 0 0 1 6\n", "");
    play_next();
    assert_close(camera->position, 0, 0, -1);
    assert_close(camera->forward, 0, 0, -1);
    assert_close(camera->up, 0, 1, 0);
}

TEST(a_real_recording_keeps_its_length_and_stays_upright) {
    const char *recording = data_path("data/paths/freiburg1_xyz-groundtruth.txt");
    const Camera *camera = &play_imported(model, textf("--camera-path %s", recording))->cameras[0];
    assert_close(camera->position, 1.3563, 1.6380, -0.6305);
    assert_true(camera->up.y > 0.8 && camera->forward.y < 0);
    // It runs from 1305031098.6659 to 1305031128.7555.
    assert_near(number_at(vsmsim_json("info $SCRATCH/imported.jsonl"), "frames"), 30.0896 * 60 + 1, 1);
}

TEST(faulty_paths_are_refused_with_their_line) {
    assert_fails(refusal("time,x,y,z\n2,0,0,0\n1,0,0,0\n"), 2, "bad.csv:3: the time 1 is before");
    assert_fails(refusal("time,x,y,z\n0,0,nan,0\n"), 2, "bad.csv:2: y: 'nan' is not a number");
    assert_fails(refusal("time,x,y\n"), 2, "columns x, y, z");
    assert_fails(refusal("time,x,y,z\n"), 2, "no rows");
    assert_fails(refusal("x,y,z,qx,qy,qz\n0,0,0,0,0,0\n"), 2, "qx, qy, qz and qw");
    assert_fails(refusal("x,y,z,qx,qy,qz,qw\n0,0,0,0,0,0,0\n"), 2, "bad.csv:2: the quaternion's length is 0");
    assert_fails(refusal("x,y,z,fov\n0,0,0,200\n"), 2, "fov is 200");
    assert_fails(refusal("x (furlongs),y,z\n0,0,0\n"), 2, "unknown unit");
    assert_fails(refusal("0 1 2 3 4\n"), 2, "8 (TUM) or 12 (KITTI)");
    assert_fails(refusal("time,x,y,z\n0,0,0,0\n1e15,0,0,0\n"), 2, "times are seconds");
    assert_false(file_exists(scratch_path("refused.jsonl")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_pose_is_the_same_in_every_space),
        cmocka_unit_test(rows_are_resampled_to_the_frame_rate),
        cmocka_unit_test(a_cut_jumps_and_a_mark_names_its_stretch),
        cmocka_unit_test(a_path_without_angles_looks_at_its_target_or_ahead),
        cmocka_unit_test(kitti_runs_at_ten_rows_a_second),
        cmocka_unit_test(a_real_recording_keeps_its_length_and_stays_upright),
        cmocka_unit_test(faulty_paths_are_refused_with_their_line),
    };
    return cmocka_run_group_tests(tests, write_model, NULL);
}
