// The shadows of glTF materials: a pane of 2 by 2 m, 1 m above a floor, under a sun from the side.
#include "base/memory.h"
#include "support/gltf_files.h"
#include "support/pipeline.h"
#include "support/played.h"

#include <stb/stb_image_write.h>

#define GLASS "'extensions':{'KHR_materials_transmission':{'transmissionFactor':1}}"
#define MASK "'alphaMode':'MASK'"
// The pane's primitives, with material 0 unless they say otherwise.
#define PANE "{'attributes':{'POSITION':0,'TEXCOORD_0':2},'indices':1,'material':0}"
#define FADING_PANE "{'attributes':{'POSITION':0,'TEXCOORD_0':2,'COLOR_0':3},'indices':1,'material':0}"
#define CLEAR_PANE "{'attributes':{'POSITION':0,'COLOR_0':4},'indices':1,'material':0}"
#define SOLID_FRAME "{'attributes':{'POSITION':5},'indices':1}"

enum { GRID = 41 };

// A flat grid, as a simplifier would like to reduce to two triangles, with clear vertices in a square in its middle.
static void add_grid(GltfFile *file) {
    static float positions[GRID * GRID][3], colours[GRID * GRID][4];
    uint16_t *indices[3] = {0}; // all, those of the square, and the others
    for (int i = 0; i < GRID * GRID; i++) {
        int x = i % GRID, z = i / GRID;
        memcpy(positions[i], (float[]){(float)x / 20 - 1, 0, (float)z / 20 - 1}, sizeof positions[i]);
        colours[i][3] = abs(x - 20) > 14 || abs(z - 20) > 14;
        const int corners[] = {0, GRID, GRID + 1, 0, GRID + 1, 1};
        for (int corner = 0; corner < 6 && x + 1 < GRID && z + 1 < GRID; corner++) {
            arrput(indices[0], (uint16_t)(i + corners[corner]));
            arrput(indices[x >= 5 && x < 35 && z >= 5 && z < 35 ? 1 : 2], (uint16_t)(i + corners[corner]));
        }
    }
    gltf_add_floats(file, "VEC3", 3, positions[0], sizeof positions);
    gltf_add_floats(file, "VEC4", 4, colours[0], sizeof colours);
    for (int i = 0; i < 3; i++) {
        gltf_add_indices(file, indices[i], arrlenu(indices[i]) * sizeof(uint16_t));
        arrfree(indices[i]);
    }
}

#define HOLED_GRID "{'attributes':{'POSITION':6,'COLOR_0':7},'indices':8,'material':0}"
#define WALL_WITH_WINDOW \
    "{'attributes':{'POSITION':6},'indices':9,'material':0},{'attributes':{'POSITION':6},'indices':10}"

static const char *pane_trace(const char *primitives, const char *material, const char *fields) {
    GltfFile file = {0};
    ADD_VEC3S(&file, -1, 0, -1, -1, 0, 1, 1, 0, 1, 1, 0, -1);
    ADD_INDICES(&file, 0, 1, 2, 0, 2, 3);
    ADD_FLOATS(&file, "VEC2", 2, 0, 0, 0, 1, 1, 1, 1, 0);
    ADD_VEC4S(&file, 1, 1, 1, 0, 1, 1, 1, 0, 1, 1, 1, 1, 1, 1, 1, 1); // alpha is u
    ADD_VEC4S(&file, 1, 1, 1, 0, 1, 1, 1, 0, 1, 1, 1, 0, 1, 1, 1, 0);
    ADD_VEC3S(&file, -1, 0, 1, -1, 0, 1.5F, 1, 0, 1.5F, 1, 0, 1);
    add_grid(&file);
    stbi_write_png(scratch_path("rows.png"), 1, 2, 2, (uint8_t[]){0, 255, 0, 170}, 0);
    gltf_write(&file, textf("'meshes':[{'primitives':[%s]}],'nodes':[{'mesh':0}],'materials':[{%s}],"
                            "'images':[{'uri':'rows.png'}],'textures':[{'source':0}]",
                            primitives, material));
    return quoted_file(
        "pane.jsonl", textf(TRACE_HEADER FRAME(
                                0, "{'op':'mesh','id':'f','shape':'plane'},{'op':'add','id':'f','mesh':'f','scale':20},"
                                   "{'op':'scene','id':'s','file':'model.gltf','position':[0,1,0]%s},"
                                   "{'op':'light','id':'sun','type':'directional','direction':[2.5,-1,0]},"
                                   "{'op':'camera','position':[1,9,0],'look_at':[1,0,0],'ortho_width':6}"),
                            fields));
}

// In square metres.
static double shadow_area_of(const char *trace, const char *options) {
    const char *line = shell_ok(
        "vsmsim run %s %s --resolution 600x600 --set NormalBias=0.2 --project -o - | grep '\"type\":\"frame\"'", trace,
        options);
    return number_at(parsed_json(line), "shading.shadowed") / (100 * 100);
}

static double shadow_area(const char *primitives, const char *material, const char *fields) {
    return shadow_area_of(pane_trace(primitives, material, fields), "");
}

TEST(glass_and_clear_panes_cast_nothing) {
    assert_near(shadow_area(PANE, "", ""), 4, 0.1);
    assert_near(shadow_area(PANE, GLASS, ""), 0, 0);
    assert_near(shadow_area(PANE, "'alphaMode':'BLEND','pbrMetallicRoughness':{'baseColorFactor':[1,1,1,0]}", ""), 0,
                0);
    assert_near(shadow_area(CLEAR_PANE, MASK, ""), 0, 0);
    assert_near(shadow_area(CLEAR_PANE, "", ""), 4, 0.1);
    assert_near(shadow_area(PANE "," SOLID_FRAME, GLASS, ""), 1, 0.1);
    assert_near(shadow_area(PANE "," SOLID_FRAME, GLASS, ",'nanite':false"), 1, 0.1);
    assert_near(shadow_area(WALL_WITH_WINDOW, GLASS, ""), 4 - 1.5 * 1.5, 0.1);
    assert_near(
        shadow_area(WALL_WITH_WINDOW, "'alphaMode':'BLEND','pbrMetallicRoughness':{'baseColorFactor':[1,1,1,0]}", ""),
        4 - 1.5 * 1.5, 0.1);
}

TEST(vertex_alpha_multiplies_the_factor_and_the_texture) {
    assert_near(shadow_area(FADING_PANE, MASK ",'alphaCutoff':0.25", ""), 3, 0.1);
    assert_near(shadow_area(FADING_PANE, MASK ",'pbrMetallicRoughness':{'baseColorFactor':[1,1,1,0.8]}", ""), 1.5,
                0.15);
    // Half of one row passes, and a quarter of the other, whose alpha is two thirds.
    assert_near(
        shadow_area(FADING_PANE, "'alphaMode':'BLEND','pbrMetallicRoughness':{'baseColorTexture':{'index':0}}", ""),
        1 + 0.5, 0.1);
    assert_near(shadow_area(HOLED_GRID, MASK, ""), 4 - 1.45 * 1.45, 0.1);
}

static const cJSON *pane_work(const char *material, const char *fields) {
    const char *trace = pane_trace(FADING_PANE, material, fields);
    return json_at(vsmsim_json("run %s --resolution 400x400 --set Cache=0 -o /dev/null", trace), "total.work");
}

// The floor is drawn alike under every pane.
TEST(masked_and_deforming_work_is_counted) {
    const cJSON *none = pane_work(GLASS, ""), *solid = pane_work("", ",'deforming':true");
    const cJSON *masked = pane_work(MASK ",'alphaCutoff':0.25", "");
    double texels = number_at(solid, "texels") - number_at(none, "texels");
    assert_true(texels > 1000);
    assert_near(number_at(masked, "masked_texels"), texels, 0);
    assert_near(number_at(masked, "texels") - number_at(none, "texels"), 0.75 * texels, 0.03 * texels);
    assert_near(number_at(solid, "masked_texels") + number_at(solid, "masked_triangles"), 0, 0);
    double triangles = number_at(solid, "dynamic_triangles") + number_at(solid, "static_triangles") -
                       number_at(none, "dynamic_triangles") - number_at(none, "static_triangles");
    assert_near(number_at(solid, "deforming_triangles"), triangles, 0);
    assert_near(number_at(masked, "deforming_triangles"), 0, 0);
    assert_in_range(number_at(masked, "masked_triangles"), 2, 4 * triangles);
}

TEST(the_hardware_rasterizer_cuts_the_same_holes) {
    const char *trace =
        pane_trace(FADING_PANE, "'alphaMode':'BLEND','pbrMetallicRoughness':{'baseColorTexture':{'index':0}}", "");
    assert_near(shadow_area_of(trace, "--raster hardware"), 1.5, 0.1);
}

static double area_seen(size_t grid, Surface surface) {
    uvec2 size;
    CameraSample *samples = read_camera_samples(grid, &size);
    double count = 0;
    for (uint32_t i = 0; i < size.x * size.y; i++)
        count += samples[i].depth > 0 && samples[i].surface == surface;
    free(samples);
    return 36 * count / (size.x * size.y);
}

static const History *replay_window(const char *fields, const char *settings) {
    return replay_with(
        (ReplaySpec){pane_trace(PANE "," SOLID_FRAME, GLASS, fields), settings, .resolution = {240, 240}});
}

TEST(the_glass_of_a_mesh_is_a_translucent_layer) {
    const History *history = replay_window(",'surface':'subsurface','nanite':false", "TranslucentQuality=1");
    assert_near(area_seen(0, SURFACE_OPAQUE), 35, 0.15);
    assert_near(area_seen(0, SURFACE_SUBSURFACE), 1, 0.15);
    assert_near(area_seen(1, SURFACE_TRANSLUCENT), 4, 0.15);
    assert_near(area_seen(1, SURFACE_SUBSURFACE), 0, 0);
    assert_int_equal(counter_at(history, 0, "work.dynamic_triangles") + counter_at(history, 0, "work.static_triangles"),
                     2 * (counter_at(history, 0, "non_nanite.drawn") + counter_at(history, 0, "nanite.clusters_main") +
                          counter_at(history, 0, "nanite.clusters_post")));
    replay_window(",'surface':'water'", NULL);
    assert_near(area_seen(1, SURFACE_WATER), 5, 0.15);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(glass_and_clear_panes_cast_nothing),
        cmocka_unit_test(vertex_alpha_multiplies_the_factor_and_the_texture),
        cmocka_unit_test(masked_and_deforming_work_is_counted),
        cmocka_unit_test(the_hardware_rasterizer_cuts_the_same_holes),
        cmocka_unit_test(the_glass_of_a_mesh_is_a_translucent_layer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
