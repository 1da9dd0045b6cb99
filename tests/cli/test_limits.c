// Input past the limits of docs/limits.md is refused under caps on memory and processor time.
// tests/trace/test_faults.c and tests/assets/test_gltf_faults.c have the other limits.
#include "base/memory.h"
#include "support/drivers.h"
#include "support/stats_files.h"
#include "support/testing.h"
#include "vsm/geometry.h"

#include <stb/stb_image_write.h>

// `input` is a shell command that prints the file, with ` for ".
typedef struct {
    const char *input, *message;
} Case;

static const char PRELUDE[] = "cd $SCRATCH; list() { seq $1 | sed \"s/.*/$2/\" | paste -sd ,; };"
                              "same() { seq $1 | sed \"c$2\" | paste -sd , | tr -d '\\n'; };"
                              "letters() { head -c $1 /dev/zero | tr '\\0' a; };";

static Outcome capped(const char *words) {
    return shell("cd $SCRATCH; ulimit -d %d -t 30; vsmsim %s", 1 << 20, words);
}

static void write_input(const char *name, const char *input) {
    shell_ok("%s { %s; } | tr '`' '\"' > %s", PRELUDE, input, name);
}

static void assert_refused(const Case *cases, size_t count, const char *name, const char *words) {
    for (size_t i = 0; i < count; i++) {
        write_input(name, cases[i].input);
        assert_fails(capped(words), 2, cases[i].message);
    }
}

#define HEADER "echo '{`format`:`vsmsim-trace`,`version`:1}';"
#define EVENTS(before, middle, after) HEADER "printf '{`frame`:0,`events`:[" before "'; " middle "; echo '" after "]}'"
#define ONE_LINE " | tr -d '\\n'"

TEST(traces) {
    static const Case cases[] = {
        {EVENTS("{`op`:`mark`,`label`:`", "letters 4097", "`}"), "4096"},
        {EVENTS("{`op`:`remove`,`id`:", "printf 9007199254740992", "}"), "2^53"},
        {EVENTS("{`op`:`move`,`ids`:[", "same 4194305 1", "]}"), "4194304"},
        {EVENTS("{`op`:`mesh`,`id`:1,`indices`:[", "same 8388609 0,0,0", "]}"), "25165824"},
        {EVENTS("", "list 65537 '{`op`:`scene`,`id`:&,`file`:`empty.gltf`}'" ONE_LINE, ""), "limit of 65536"},
    };
    scratch_file("empty.gltf", "{\"asset\":{\"version\":\"2.0\"},\"nodes\":[{}]}");
    assert_refused(cases, COUNT_OF(cases), "big.jsonl", "info big.jsonl");
}

#define GLTF(before, middle, after) "printf '{`asset`:{`version`:`2.0`}," before "'; " middle "; echo '" after "}'"
// Accessors without a buffer view hold zeros.
#define ACCESSORS(count) \
    "`accessors`:[{`componentType`:5126,`type`:`VEC3`,`count`:" #count "}," \
    "{`componentType`:5121,`type`:`VEC4`,`count`:3},{`componentType`:5126,`type`:`VEC4`,`count`:3}],"
#define NODE_WITH_A_MESH "`nodes`:[{`mesh`:0}],`meshes`:[{`primitives`:[{`attributes`:{`POSITION`:0"
#define PRIMITIVE ACCESSORS(3) NODE_WITH_A_MESH

TEST(meshes) {
    static const Case cases[] = {
        {GLTF("", "list 1024 '`k&`:0'", ""), "limit of 1024 members"},
        {GLTF("`animations`:[", "same 4097 {}", "]"), "the limit is 4096"},
        {GLTF(PRIMITIVE "},`targets`:[", "same 257 {}", "]}]}]"), "the limit is 256"},
        {GLTF(PRIMITIVE, "for i in {0..4}; do printf ',`JOINTS_%d`:1,`WEIGHTS_%d`:2' $i $i; done", "}}]}]"),
         "limit of 16 joints"},
        {GLTF(ACCESSORS(48000000) "`meshes`:[",
              "same 9 '{`primitives`:[{`attributes`:{`POSITION`:0}}]}'; echo '],`nodes`:['; seq -s , -f '{`mesh`:%g}' "
              "0 8",
              "]"),
         "limit of 134217728 triangles"},
        {GLTF(ACCESSORS(3) "`meshes`:[{`primitives`:[{`attributes`:{`POSITION`:0}}]}],`scenes`:[{`nodes`:[1]}],"
                           "`nodes`:[{`mesh`:0},{`mesh`:0,`extensions`:{`MSFT_lod`:{`ids`:[",
              "same 15 0", "]}}}]"),
         "more LODs than the limit of 14"},
        {GLTF(ACCESSORS(7812501) NODE_WITH_A_MESH "},`targets`:[", "same 256 {}", "]}]}]"), "limit of 2e+09"},
    };
    assert_refused(cases, COUNT_OF(cases), "big.gltf", "info big.gltf");
    // These files are sparse.
    shell_ok("truncate -s 257M $SCRATCH/big.gltf");
    assert_fails(capped("info big.gltf"), 2, "the limit is 268435456");
    shell_ok("truncate -s 4097M $SCRATCH/big.gltf");
    assert_fails(capped("info big.gltf"), 2, "the limit is 4294967296");
}

#define SPARSE_MATRICES \
    "{`componentType`:5126,`type`:`MAT4`,`count`:33554432," \
    "`sparse`:{`count`:1,`indices`:{`bufferView`:0,`componentType`:5121},`values`:{`bufferView`:0}}}"

// Each sparse accessor is made dense, which takes 2 GiB. That memory is never touched, but a cap would count it.
TEST(decoded_bytes) {
    write_input("sparse.gltf",
                GLTF("`buffers`:[{`uri`:`data:;base64,", "letters 88",
                     "`,`byteLength`:64}],`bufferViews`:[{`buffer`:0,`byteLength`:64}],"
                     "`accessors`:[{`componentType`:5126,`type`:`VEC3`,`count`:3},"
                     "{`componentType`:5121,`type`:`VEC4`,`count`:3},{`componentType`:5126,`type`:`VEC4`,`count`:3}"
                     "," SPARSE_MATRICES "," SPARSE_MATRICES "],"
                     "`skins`:[{`joints`:[0],`inverseBindMatrices`:3},{`joints`:[0],`inverseBindMatrices`:4}],"
                     "`nodes`:[{`mesh`:0,`skin`:0},{`mesh`:0,`skin`:1}],"
                     "`meshes`:[{`primitives`:[{`attributes`:{`POSITION`:0,`JOINTS_0`:1,`WEIGHTS_0`:2}}]}]"));
    assert_fails(shell("cd $SCRATCH; ulimit -t 30; vsmsim info sparse.gltf"), 2, "limit of 4 GiB");
}

// The first images are a PNG's header alone, which is all that may be read of them.
TEST(masks) {
    write_input("masked.gltf",
                GLTF("`accessors`:[{`componentType`:5126,`type`:`VEC3`,`count`:3},"
                     "{`componentType`:5126,`type`:`VEC2`,`count`:3}]," NODE_WITH_A_MESH
                     ",`TEXCOORD_0`:1},`material`:0}]}],"
                     "`materials`:[{`alphaMode`:`MASK`,`pbrMetallicRoughness`:{`baseColorTexture`:{`index`:0}}}],"
                     "`textures`:[{`source`:0}],`images`:[{`uri`:`mask.png`}]",
                     "true", ""));
    static const struct {
        unsigned width, height;
        const char *message;
    } cases[] = {{16385, 1, "16385 by 1, and the limit for an alpha mask is 16384"},
                 {1, 16385, "1 by 16385, and the limit"},
                 {16384, 1, "the image is damaged"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint8_t png[] = "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0ww\0\0hh\x08\x06\0\0\0crc.\0\0\0\0IDAT";
        png[18] = (uint8_t)(cases[i].width >> 8);
        png[19] = (uint8_t)cases[i].width;
        png[22] = (uint8_t)(cases[i].height >> 8);
        png[23] = (uint8_t)cases[i].height;
        scratch_bytes("mask.png", png, sizeof png - 1);
        assert_fails(capped("import masked.gltf -o -"), 2, cases[i].message);
    }
    assert_true(stbi_write_png(scratch_path("mask.png"), 2, 1, 4, (uint8_t[8]){[7] = 255}, 0));
    shell_ok("sed -i 's/\"index\":0/&,\"extensions\":{\"KHR_texture_transform\":{\"offset\":[1000001,0]}}/' "
             "$SCRATCH/masked.gltf");
    assert_fails(capped("import masked.gltf -o -"), 2, "texture coordinate is (1e+06, 0), and the limit is 1e+06");
}

// 256 morph targets share one accessor. Only deltas that are not zero count, so up to the limit they are stored: 1 GiB.
TEST(rig_entries) {
    write_input("ones.bin", "head -c 3600000 /dev/zero | tr '\\0' '?'");
    write_input(
        "morphs.gltf",
        GLTF("`buffers`:[{`uri`:`ones.bin`,`byteLength`:3600000}],`bufferViews`:[{`buffer`:0,`byteLength`:3600000}],"
             "`accessors`:[{`bufferView`:0,`componentType`:5126,`type`:`VEC3`,`count`:300000}]," NODE_WITH_A_MESH
             "},`targets`:[",
             "same 256 '{`POSITION`:0}'", "]}]}]"));
    assert_fails(shell("cd $SCRATCH; ulimit -d %d -t 30; vsmsim info morphs.gltf", 3 << 20), 2,
                 "limit of 67108864 joint weights and morph deltas");
}

// One such mesh alone would not load under the cap.
TEST(triangles_are_counted_before_meshes_load) {
    static const Case cases[] = {
        {EVENTS("", "list 9 '{`op`:`mesh`,`id`:&,`file`:`dense1.gltf`}'" ONE_LINE, ""),
         "up to \"9\", those in use would have more triangles than the limit of 134217728"},
        {EVENTS("", "list 9 '{`op`:`scene`,`id`:&,`file`:`dense&.gltf`}'" ONE_LINE, ""), "limit of 134217728"},
    };
    for (int i = 1; i <= 9; i++)
        write_input(textf("dense%d.gltf", i), GLTF(ACCESSORS(48000000) NODE_WITH_A_MESH, "true", "}}]}]"));
    assert_refused(cases, COUNT_OF(cases), "big.jsonl", "info big.jsonl");
}

TEST(config_files) {
    static const Case cases[] = {
        {"letters 17000000", "limit of 16777216 bytes"},
        {"seq -f r.Shadow.Virtual.MaxPhysicalPages=%g 10001", "more than 10000"},
        {"for i in {1..66}; do echo \"[P$i DeviceProfile]\"; echo BaseProfileName=P$((i + 1)); done", "over 64 others"},
    };
    assert_refused(cases, COUNT_OF(cases), "big.ini", "settings --ini big.ini --device-profile P1");
}

TEST(other_input) {
    write_input("long", "letters 1048577");
    assert_fails(capped("show long"), 2, "limit of 1048576 bytes");
    assert_fails(capped("curve --requests long"), 2, "limit of 1048576 bytes");
    write_input("big.glsl", "letters 262145");
    assert_fails(capped("policies big.glsl"), 2, "the limit is 262144");
    write_input("empty.jsonl", HEADER "echo '{`frame`:0}'");
    assert_fails(capped("run empty.jsonl --set MaxPhysicalPages=32769"), 2, "32768");
    assert_fails(capped("sweep empty.jsonl -o all --vary MaxPhysicalPages=$(seq -s , 200) "
                        "--vary MaxDistantUpdatePerFrame=$(seq -s , 151)"),
                 2, "limit of 30000");
}

TEST(policy_parameters) {
    write_input("many.glsl", "seq -f 'PARAMETER uint p%g = 1u;' 17;"
                             "echo \"uint rank(Page page) { return $(seq -s + -f p%g 17); }\"");
    assert_fails(capped("policies many.glsl"), 2, "at most 16 parameters");
}

TEST(reports_and_cost_models) {
    stats_file("short.stats.jsonl", (MadeUpRun){.frames = 1});
    assert_fails(capped("report $(yes short.stats.jsonl | head -9) -o page.html"), 2, "up to 8 runs, not 9");
    stats_file("long.stats.jsonl.zst", (MadeUpRun){.frames = 500001});
    assert_fails(capped("report long.stats.jsonl.zst -o page.html"), 2, "up to 500,000 frames");
    write_input("big.json", "letters 1048577");
    assert_fails(capped("show short.stats.jsonl --cost-model big.json"), 2, "the limit is 1048576");
    const char *names = counter_table[0].full_name;
    for (CounterId id = 1; id < 24; id++)
        names = textf("%s,%s", names, counter_table[id].full_name);
    scratch_file("times.csv", "GPU/ShadowDepths\n1\n");
    assert_fails(capped(textf("calibrate short.stats.jsonl times.csv -o model.json --fit %s", names)), 2,
                 "up to 23 counters");
}

// The driver's own memory is no concern here, so there is no cap on it.
TEST(shadow_maps) {
    write_input("lamps.jsonl",
                EVENTS("{`op`:`camera`},", "list 1366 '{`op`:`light`,`id`:&,`type`:`point`}'" ONE_LINE, ""));
    assert_fails(shell("cd $SCRATCH; ulimit -t 120; vsmsim run lamps.jsonl --resolution 16x16"), 2,
                 "8196 full shadow maps, and the limit is 8192");
}

// Nine places have 1,300 lights each, of six maps. The camera stays at each for two frames, so that they are cached.
// They are distant, since that many full maps would not fit in a buffer.
TEST(cached_shadow_maps) {
    write_input("places.jsonl",
                HEADER "for i in {1..9}; do"
                       "  lights=$(list 1300 '{`op`:`light`,`id`:`'$i'.&`,`type`:`point`,`position`:['$i'000,0,0]}');"
                       "  echo '{`frame`:0,`events`:['$lights']}';"
                       "done;"
                       "for i in {1..9}; do"
                       "  echo '{`frame`:'$((200 + 2 * i))',`events`:[{`op`:`camera`,`position`:['$i'000,0,0]}]}';"
                       "done");
    assert_fails(shell("cd $SCRATCH; ulimit -t 120; vsmsim run places.jsonl --resolution 16x16 --counters maps "
                       "--set Cache.MaxLightAgeSinceLastRequest=100 --set DistantLightMode=2"),
                 2, "70200 shadow maps, and the limit is 65535");
}

TEST(geometry_on_the_device) {
    Error error;
    Gpu *gpu = gpu_open(NULL, &error);
    assert_non_null(gpu);
    Geometry geometry = geometry_create(gpu, 1);
    geometry_take(&geometry, 1 << 30);
    assert_false(gpu_ok(gpu, &error));
    assert_int_equal(error.status, STATUS_BAD_INPUT);
    assert_contains(error.message, "more than 4 GiB");
    geometry_free(&geometry);
    gpu_close(gpu);
}

#define WALL \
    "{`op`:`camera`},{`op`:`mesh`,`id`:0,`shape`:`box`},{`op`:`add`,`id`:0,`mesh`:0,`position`:[0,0,-5],`scale`:[20," \
    "20,1]},"

// Each light's map lies over the picture, with a page under nearly every one of its 128 x 128 pixels.
TEST(pages_in_a_frame) {
    write_input("spots.jsonl", EVENTS(WALL, "list 100 '{`op`:`light`,`id`:&,`type`:`spot`}'" ONE_LINE, ""));
    assert_fails(
        shell(
            "cd $SCRATCH; ulimit -t 120; vsmsim run spots.jsonl --resolution 128x128 --counters pages.requested --set "
            "ResolutionLodBiasLocal=-8 --set ResolutionLodBiasLocalMoving=-8 --set PageMarkingPixelStrideX=1 --set "
            "PageMarkingPixelStrideY=1"),
        2, "a frame needs more than 1048576 pages");
}

// 2^28 items would take gigabytes, so this device has small buffers.
TEST(work_in_a_frame) {
    write_input("crowd.jsonl",
                EVENTS(WALL, "list 3000 '{`op`:`add`,`id`:&,`mesh`:0,`position`:[0,0,-4],`scale`:[20,20,1]}'" ONE_LINE,
                       ",{`op`:`light`,`id`:`l`,`type`:`spot`}"));
    assert_fails(shell("cd $SCRATCH; ulimit -t 120; %s MOCK_BUFFER_BYTES=%d vsmsim run crowd.jsonl --resolution 16x16 "
                       "--set MaxPhysicalPages=128 "
                       "--set ResolutionLodBiasLocal=-8",
                       other_hardware(), 16 << 20),
                 2, "items of work; raise the resolution bias");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(traces),
        cmocka_unit_test(meshes),
        cmocka_unit_test(config_files),
        cmocka_unit_test(other_input),
        cmocka_unit_test(shadow_maps),
        cmocka_unit_test(masks),
        cmocka_unit_test(rig_entries),
        cmocka_unit_test(triangles_are_counted_before_meshes_load),
        cmocka_unit_test(pages_in_a_frame),
        cmocka_unit_test(work_in_a_frame),
        cmocka_unit_test(cached_shadow_maps),
        cmocka_unit_test(geometry_on_the_device),
        cmocka_unit_test(decoded_bytes),
        cmocka_unit_test(policy_parameters),
        cmocka_unit_test(reports_and_cost_models),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
