#include "assets/gltf.h"
#include "base/memory.h"
#include "support/gltf_files.h"
#include "support/meshes.h"

#include <meshoptimizer.h>

#define MESH(primitive) "'meshes':[{'primitives':[{'attributes':{'POSITION':0}" primitive "}]}]"
#define ONE_NODE ",'nodes':[{'mesh':0}]"

static GltfFile triangle_file(void) {
    GltfFile file = {0};
    ADD_VEC3S(&file, 0, 0, 0, 1, 0, 0, 0, 1, 0);
    return file;
}

static Gltf *opened(const char *path) {
    Error error;
    Gltf *gltf = gltf_open(path, &error);
    if (!gltf) {
        fail_msg("%s", error.message);
        __builtin_unreachable();
    }
    return gltf;
}

TEST(strips_and_fans_keep_their_winding_and_lines_are_left_out) {
    GltfFile file = {0};
    ADD_VEC3S(&file, 0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0);
    ADD_INDICES(&file, 0, 1, 3, 2);
    Mesh *mesh = loaded_mesh(gltf_write(&file, "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'mode':5},"
                                               "{'attributes':{'POSITION':0},'mode':1},"
                                               "{'attributes':{'POSITION':0},'indices':1,'mode':6}]}]" ONE_NODE));
    assert_int_equal(mesh->triangle_count, 4);
    for (int i = 0; i < 4; i++)
        assert_point(mesh_normal(mesh, i), 0, 0, 1);
    mesh_free(mesh);
}

TEST(a_mirrored_node_still_faces_the_mirrored_way) {
    GltfFile file = triangle_file();
    Mesh *mesh = loaded_mesh(
        gltf_write(&file, MESH("") ",'nodes':[{'children':[1],'translation':[0,0,5]},{'mesh':0,'scale':[-2,1,1]}]"));
    assert_point(mesh_normal(mesh, 0), 0, 0, 2);
    assert_point(mesh->bounds.min, -2, 0, 5);
    mesh_free(mesh);
}

TEST(quantized_and_sparse_accessors_give_their_values) {
    GltfFile file = {0};
    gltf_add(&file,
             "'componentType':5122,'normalized':true,'type':'VEC3','count':3,'sparse':{'count':1,"
             "'indices':{'bufferView':1,'componentType':5123},'values':{'bufferView':1,'byteOffset':2}}",
             (int16_t[]){-32768, 0, 0, 32767, 0, 0, 9, 9, 9}, 18);
    ADD_INDICES(&file, 2, 0, 16384, 0);
    Mesh *mesh = loaded_mesh(gltf_write(&file, MESH("") ONE_NODE));
    assert_point(mesh_corner(mesh, 0, 0), -1, 0, 0);
    assert_point(mesh_corner(mesh, 0, 1), 1, 0, 0);
    assert_point(mesh_corner(mesh, 0, 2), 0, 16384.0 / 32767, 0);
    mesh_free(mesh);
}

static void check_triangle_from(const char *uri, const char *view, size_t length) {
    const char *json = textf("\xef\xbb\xbf{'asset':{'version':'2.0'},\r\n'buffers':[{'uri':'%s','byteLength':%zu},"
                             "{'byteLength':36}],'bufferViews':[{%s}],'images':[{'uri':'absent.png'}],"
                             "'extensionsRequired':['KHR_texture_basisu','EXT_meshopt_compression'],"
                             "'accessors':[{'bufferView':0,'componentType':5121,'type':'VEC3','count':3}],%s}",
                             uri, length, view, MESH("") ONE_NODE);
    Mesh *mesh = loaded_mesh(gltf_write_text("uri.gltf", json));
    assert_point(mesh_corner(mesh, 0, 1), 2, 0, 0);
    assert_point(mesh_corner(mesh, 0, 2), 0, 3, 255);
    mesh_free(mesh);
}

TEST(buffers_come_from_files_data_uris_and_meshopt) {
    static const uint8_t bytes[] = {0, 0, 0, 7, 2, 0, 0, 7, 0, 3, 255, 7};
    const char *view = "'buffer':0,'byteLength':12,'byteStride':4";
    scratch_bytes("d \xc3\xa9/a+b.bin", bytes, sizeof bytes);
    check_triangle_from("d%20%C3%A9%2Fa+b.bin", view, 12);
    check_triangle_from("data:application/octet-stream;base64,AAAABwIAAAcAA/8H", view, 12);
    uint8_t packed[256];
    size_t size = meshopt_encodeVertexBuffer(packed, sizeof packed, bytes, 3, 4);
    scratch_bytes("packed.bin", packed, size);
    check_triangle_from("packed.bin",
                        textf("'buffer':1,'byteLength':12,'byteStride':4,'extensions':{'EXT_meshopt_compression':"
                              "{'buffer':0,'byteLength':%zu,'byteStride':4,'count':3,'mode':'ATTRIBUTES'}}",
                              size),
                        size);
}

TEST(the_default_scene_lists_its_nodes) {
    GltfFile file = triangle_file();
    ADD_VEC3S(&file, 0, 0, 1, 0, 0, 2);
    Gltf *gltf = opened(gltf_write(
        &file, MESH("") ",'scene':1,'scenes':[{'nodes':[0]},{'nodes':[1,4]}],"
                        "'cameras':[{'type':'orthographic','orthographic':{'ymag':4,'znear':1}}],"
                        "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'spot','range':7,'spot':{}}]}},"
                        "'nodes':[{'mesh':0},{'name':'a','children':[2,3],'scale':[2,2,2],'mesh':0,'extras':{'k':1}},"
                        "{'name':'a','mesh':0,'translation':[1,0,0],"
                        "'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':1}}}},"
                        "{'camera':0,'extensions':{'KHR_lights_punctual':{'light':0}}},"
                        "{'mesh':0,'extensions':{'KHR_node_visibility':{'visible':false}}}]"));
    const GltfNode *nodes = gltf->nodes;
    assert_int_equal(gltf->node_count, 4);
    assert_int_equal(nodes[3].instance_count, 0);
    assert_int_equal(gltf->mesh_count, 1);
    assert_string_equal(textf("%s %s %s", nodes[0].name, nodes[1].name, nodes[2].name), "a a#2 node3");
    assert_string_equal(gltf->files[0], "model.bin");
    assert_near(number_at(nodes[0].extras, "k"), 1, 0);
    assert_point(gltf_instance_transform(&nodes[1], &nodes[1].world, 1).origin, 2, 0, 4);
    assert_near(nodes[2].camera->xmag, 4, 0);
    assert_near(nodes[2].light->outer_cone, PI / 4, 0);
    GltfSummary summary;
    Error error;
    assert_true(gltf_summarize(gltf, &summary, &error));
    assert_int_equal(summary.triangles, 3);
    assert_point(summary.bounds.max, 4, 2, 4);
    gltf_close(gltf);
}

// The test of `info` holds the summaries against another reader's.
TEST(real_files_as_one_mesh_agree_with_their_summaries) {
    char *paths = copy_text(shell_ok("find '%s' -name '*.glb' -o -name '*.gltf'", data_path("data")));
    int count = 0;
    for (char *path = strtok(paths, "\n"); path; path = strtok(NULL, "\n"), count++) {
        Gltf *gltf = opened(path);
        Mesh *mesh = loaded_mesh(path);
        GltfSummary summary;
        Error error;
        assert_true(gltf_summarize(gltf, &summary, &error));
        assert_int_equal(mesh->triangle_count, summary.triangles);
        double tolerance = 1e-5 * vec3_length(box_extent(summary.bounds));
        assert_near(vec3_length(vec3_sub(mesh->bounds.min, summary.bounds.min)), 0, tolerance);
        assert_near(vec3_length(vec3_sub(mesh->bounds.max, summary.bounds.max)), 0, tolerance);
        mesh_free(mesh);
        gltf_close(gltf);
    }
    assert_true(count > 50);
    free(paths);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strips_and_fans_keep_their_winding_and_lines_are_left_out),
        cmocka_unit_test(a_mirrored_node_still_faces_the_mirrored_way),
        cmocka_unit_test(quantized_and_sparse_accessors_give_their_values),
        cmocka_unit_test(buffers_come_from_files_data_uris_and_meshopt),
        cmocka_unit_test(the_default_scene_lists_its_nodes),
        cmocka_unit_test(real_files_as_one_mesh_agree_with_their_summaries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
