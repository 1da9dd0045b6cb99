#include "assets/clusters.h"
#include "base/memory.h"
#include "support/gltf_files.h"
#include "support/meshes.h"

// A skinned, morphed and animated triangle.
static const char *sound_document(void) {
    GltfFile file = {0};
    ADD_VEC3S(&file, 0, 0, 0, 1, 0, 0, 0, 1, 0);
    ADD_INDICES(&file, 0, 1, 2, 3);
    gltf_add(&file, "'componentType':5121,'type':'VEC4','count':3", (uint8_t[12]){0, 1, 0, 0}, 12);
    ADD_VEC4S(&file, 0.5, 0.5, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0);
    ADD_SCALARS(&file, 0, 1, 2);
    ADD_VEC3S(&file, 0, 0, 0, 1, 0, 0, 0, NAN, 0);
    ADD_SCALARS(&file, 0, 2, 1);
    return file_text(gltf_write(
        &file,
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'JOINTS_0':2,'WEIGHTS_0':3},'indices':1,"
        "'material':0,'targets':[{'POSITION':0}]}]}],'materials':[{'alphaMode':'MASK'}],'scenes':[{'nodes':[0]}],"
        "'nodes':[{'mesh':0,'skin':0,'children':[1]},{'scale':[1,1,1]}],'skins':[{'joints':[0,1]}],"
        "'animations':[{'samplers':[{'input':4,'output':0}],"
        "'channels':[{'sampler':0,'target':{'node':1,'path':'translation'}}]}]"));
}

static const char *refusal(const char *path) {
    Error error;
    assert_null(mesh_from_gltf(path, &error));
    assert_int_equal(error.status, STATUS_BAD_INPUT);
    assert_contains(error.message, path);
    return textf("%s", error.message);
}

static const char *edited(const char *json, const char *from, const char *to) {
    const char *place = strstr(json, file_text(gltf_write_text("needle", from)));
    assert_non_null(place);
    return gltf_write_text("edited.gltf", textf("%.*s%s%s", (int)(place - json), json, to, place + strlen(from)));
}

TEST(each_fault_is_named) {
    static const char *const cases[][3] = {
        {"'2.0'", "'1.0'", "glTF 1.0"},
        {"'asset'", "'extensionsRequired':['X_voxels'],'asset'", "unknown extension X_voxels"},
        {"'scenes'", "scenes", "broken or cut off in line 4"},
        {"model.bin", "absent.bin", "absent.bin: No such file"},
        {"model.bin", "pipe", "not a regular file"},
        {"model.bin", "pointer.bin", "git lfs pull"},
        {"model.bin", "https://model.invalid/model.bin", "nothing is fetched"},
        {"model.bin", "data:;base64,A?", "base64"},
        {"'byteLength':164", "'byteLength':165", "buffers[0]: it is cut off"},
        {"'byteOffset':0", "'byteOffset':4294967290", "bufferViews[0]: it ends at byte"},
        {"'byteOffset':0", "'byteOffset':-4", "whole number"},
        {"'byteOffset':0", "'byteStride':4", "byteStride"},
        {"'count':3", "'count':4", "accessors[0]: it ends at byte 48 of a buffer view of 36"},
        {"'count':4", "'count':60000000", "the limit for a mesh is 16777216"},
        {"'count':4", "'count':3,'byteOffset':2", "the index 3, but 3 vertices"},
        {"'count':3",
         "'count':3,'sparse':{'count':4,'indices':{'bufferView':1,'componentType':5123},"
         "'values':{'bufferView':3}}",
         "sparse index 3"},
        {"5126", "5124", "componentType"},
        {"'indices':1", "'indices':4", "unsigned integers"},
        {"'indices':1", "'indices':7", "accessors[7] does not exist"},
        {"'indices':1", "'extensions':{'KHR_draco_mesh_compression':{'bufferView':0}}", "Draco data is damaged"},
        {"'byteOffset':0", "'extensions':{'EXT_meshopt_compression':{'buffer':0,'byteStride':3}}", "meshopt"},
        {"'POSITION':0", "'POSITION':3", "4 numbers where 3"},
        {"'POSITION':0", "'POSITION':5", "a vertex lies at"},
        {"'VEC4','count':3", "'VEC4','count':2", "2 elements for 3 vertices"},
        {"'MASK'", "'MASK','pbrMetallicRoughness':{'baseColorTexture':{'index':0}}", "textures[0] does not exist"},
        {"{'scale'", "{'children':[0],'scale'", "cycle"},
        {"{'scale'", "{'children':[1],'scale'", "already has a parent"},
        {"[1,1,1]", "[1,1e999,1]", "3 finite numbers"},
        {"[1,1,1]", "[1,1e200,1]", "its transform"},
        {"'nodes':[0]", "'nodes':[1]", "not a root"},
        {"'joints':[0,1]", "'joints':[0]", "joint 1 of a skin of 1"},
        {"'joints':[0,1]", "'joints':[0,2]", "skins[0]: nodes[2] does not exist"},
        {"[1]},{'scale':[1,1,1]}", "[2]},{},{'children':[1],'scale':[2e7,1,1]}", "takes vertices past the limit"},
        {"'input':4", "'input':6", "times fall"},
        {"'output':0", "'output':5", "a keyframe has the value"},
        {"'output':0", "'output':0,'interpolation':'CUBICSPLINE'", "3 values where its keyframes need 9"},
        {"'sampler':0", "'sampler':1", "does not exist"},
    };
    const char *json = sound_document();
    mesh_free(loaded_mesh(scratch_path("model.gltf")));
    shell_ok("mkfifo $SCRATCH/pipe");
    scratch_file("pointer.bin", "version https://git-lfs.github.com/spec/v1\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(refusal(edited(json, cases[i][0], cases[i][1])), cases[i][2]);
}

TEST(other_formats_are_named_with_the_way_to_convert_them) {
    assert_contains(refusal(scratch_file("a.glb", "version https://git-lfs.github.com/spec/v1\n")), "git lfs pull");
    assert_contains(refusal(scratch_file("b.glb", "Kaydara FBX Binary  ")), "an FBX file");
    assert_contains(refusal(scratch_file("c.OBJ", "v 0 0 0\n")), "Export > glTF 2.0");
    assert_contains(refusal(scratch_file("d.gltf", "\xff\xfe{")), "UTF-16");
    assert_contains(refusal(scratch_file("e.gltf", "")), "empty");
    assert_contains(refusal(scratch_file("f.gltf", "{}")), "not a glTF file");
}

TEST(deep_nesting_and_huge_counts_are_refused_at_once) {
    const char *nodes = "{}";
    for (int i = 0; i < 1024; i++)
        nodes = textf("%s,{'children':[%d]}", nodes, i);
    const char *head = "{'asset':{'version':'2.0'},'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}],"
                       "'accessors':[{'componentType':5126,'type':'VEC3','count':30000000}],'nodes':";
    assert_contains(refusal(gltf_write_text("deep.gltf", textf("%s[%s]}", head, nodes))), "limit of 1024");
    assert_contains(refusal(gltf_write_text("twice.gltf", textf("%s[{'mesh':0},{'mesh':0}]}", head))),
                    "load it as a scene");
    const char *copies = "[{'mesh':0,'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'SCALE':0}}}}]";
    assert_contains(refusal(gltf_write_text("copies.gltf", textf("%s%s}", head, copies))), "4194304 instances");
    // Weights of its own give each node a mesh of its own, with 10,000,000 triangles.
    nodes = "{}";
    for (int i = 0; i < 14; i++)
        nodes = textf("%s,{'mesh':0,'weights':[]}", nodes);
    assert_contains(refusal(gltf_write_text("many.gltf", textf("%s[%s]}", head, nodes))), "134217728 triangles");
}

static uint8_t *as_glb(const char *json) {
    uint32_t length = (uint32_t)strlen(json);
    const uint32_t header[] = {0x46546c67, 2, 20 + length, length, 0x4e4f534a};
    uint8_t *glb = NULL;
    memcpy(arraddnptr(glb, sizeof header), header, sizeof header);
    memcpy(arraddnptr(glb, length), json, length);
    return glb;
}

TEST(a_cut_file_is_refused_and_a_changed_one_loads_soundly_or_not_at_all) {
    uint8_t *glb = as_glb(sound_document());
    int loaded = 0;
    for (size_t i = 0; i < arrlenu(glb); i++) {
        refusal(scratch_bytes("cut.glb", glb, i));
        uint8_t original = glb[i];
        glb[i] = original >= '0' && original < '9' ? original + 1 : original ^ 0x20;
        Error error;
        Mesh *mesh = mesh_from_gltf(scratch_bytes("changed.glb", glb, arrlenu(glb)), &error);
        glb[i] = original;
        for (uint32_t w = 0; mesh && mesh->rig && w < mesh->rig->joint_weight_count; w++)
            assert_true(mesh->rig->joint_weights[w].joint < mesh->rig->joint_count);
        if (mesh)
            clusters_free(clusters_build(mesh));
        loaded += mesh != NULL;
        mesh_free(mesh);
    }
    assert_true(loaded > 0);
    arrfree(glb);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fault_is_named),
        cmocka_unit_test(other_formats_are_named_with_the_way_to_convert_them),
        cmocka_unit_test(deep_nesting_and_huge_counts_are_refused_at_once),
        cmocka_unit_test(a_cut_file_is_refused_and_a_changed_one_loads_soundly_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
