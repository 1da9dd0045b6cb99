// LOD chains, from a trace's `lods` and from MSFT_lod.
#include "support/blockout.h"

#define LODS(ids) "'extensions':{'MSFT_lod':{'ids':[" ids "]}}"
#define COVERAGE(numbers) "'extras':{'MSFT_screencoverage':[" numbers "]}"
#define SPHERE_WITH(lods) "{'op':'mesh','id':'ball','shape':'sphere','lods':[" lods "]}"
#define BOX_AT(size) "{'mesh':'box','screen_size':" #size "}"

static const Scene *place(const char *op, const char *path, const char *more) {
    return play(textf(TRACE_HEADER FRAME(0, "{'op':'%s','id':'s','file':'%s'}%s"), op, path, more));
}

// As "TRIANGLES@SIZE ...", with "-" for nothing.
static const char *chain_of(const char *id) {
    const Scene *scene = playback_scene(playing());
    const SceneMesh *mesh = &scene->meshes[instance_named(id)->mesh];
    const char *text = textf("%u", mesh->mesh->triangle_count);
    for (const MeshLod *lod = mesh->lods; lod < mesh->lods + arrlen(mesh->lods); lod++)
        text = textf("%s %s@%g", text,
                     lod->mesh == NONE ? "-" : textf("%u", scene->meshes[lod->mesh].mesh->triangle_count),
                     lod->screen_size);
    return text;
}

static Box first_lod_bounds(const char *id) {
    const Scene *scene = playback_scene(playing());
    return scene->meshes[scene->meshes[instance_named(id)->mesh].lods->mesh].mesh->bounds;
}

static size_t living_meshes(const Scene *scene) {
    size_t count = 0;
    for (size_t i = 0; i < arrlenu(scene->meshes); i++)
        count += scene->meshes[i].mesh != NULL;
    return count;
}

TEST(a_faulty_chain_is_refused_with_its_cause) {
    static const char *const cases[][2] = {
        {SPHERE_WITH(BOX_AT(0.1) "," BOX_AT(0.5)), "but 0.5 follows 0.1"},
        {SPHERE_WITH("{'mesh':'bax','screen_size':0.1}"), "\"lods\": unknown mesh \"bax\"; did you mean box?"},
        {SPHERE_WITH("{'mesh':'ball','screen_size':0.1}"), "names the mesh \"ball\" itself"},
        {SPHERE_WITH(BOX_AT(1001)), "limits of 0 to 1000"},
        {SPHERE_WITH("{'mesh':'box'}"), "the LOD has no \"screen_size\""},
        {SPHERE_WITH(BOX_AT(0.1)) ",{'op':'remove','mesh':'box'}", "\"box\" is still a LOD of \"ball\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(fault_of(quoted_file("bad", textf(TRACE_HEADER FRAME(0, BOX_MESH ",%s"), cases[i][0]))),
                        cases[i][1]);
    const char *many = BOX_AT(99);
    for (int size = 15; size > 0; size--)
        many = textf("%s,{'mesh':'box','screen_size':%d}", many, size);
    assert_contains(fault_of(quoted_file("bad", textf(TRACE_HEADER FRAME(0, BOX_MESH "," SPHERE_WITH("%s")), many))),
                    "limit of 15");
    assert_contains(
        fault_of(quoted_file(
            "bad", "{'format':'vsmsim-trace','version':1,'space':'unreal'}\n" FRAME(
                       0, BOX_MESH ",{'op':'mesh','id':1,'positions':[],'indices':[],'lods':[" BOX_AT(0.1) "]}"))),
        "must both be shapes");
}

TEST(nodes_with_the_same_lods_share_them) {
    const char *path = blockout(
        "lods/trees.gltf", "0,1,2,3",
        "{'name':'a'," BALL "," LODS("4,5") "," COVERAGE(
            "0.4,0.2,0.01") "},"
                            "{'name':'b'," BALL ",'translation':[9,0,0]," LODS("4,5") "," COVERAGE(
                                "0.4,0.2,0.01") "},"
                                                "{'name':'c'," BALL "," LODS("4,5") "},{'name':'d'," BALL "},{" CUBE
                                                                                    "},{" SQUARE "}",
        NULL);
    const Scene *scene = place("scene", path, "");
    assert_int_equal(arrlenu(scene->instances), 4);
    assert_string_equal(chain_of("s/a"), "3968 12@0.4 2@0.2 -@0.01");
    assert_int_equal(instance_named("s/a")->mesh, instance_named("s/b")->mesh);
    assert_string_equal(chain_of("s/c"), "3968 12@0.5 2@0.25");
    assert_string_equal(chain_of("s/d"), "3968");
}

// The LOD's cube is 2 m wide at x = 13, and the ball is scaled by 4 at x = 11.
#define SUBTREES \
    "{'translation':[10,0,0],'children':[1,2]," LODS("3") "},{'name':'body'," BALL \
                                                          ",'translation':[1,0,0],'scale':[4,4,4]}," \
                                                          "{'name':'trim'," SQUARE "},{" CUBE \
                                                          ",'translation':[13,0,0],'scale':[2,2,2]}"

TEST(a_subtrees_meshes_pair_up_and_keep_their_places) {
    place("scene", blockout("lods/house.gltf", "0", SUBTREES, NULL), "");
    assert_string_equal(chain_of("s/body"), "3968 12@0.5");
    assert_string_equal(chain_of("s/trim"), "2 -@0.5");
    assert_vec3(first_lod_bounds("s/body").min, 0.25, -0.25, -0.25);
    assert_vec3(first_lod_bounds("s/body").max, 0.75, 0.25, 0.25);
}

TEST(a_merged_file_brings_its_chain_and_takes_it_away) {
    const char *path = blockout("lods/house.gltf", "0", SUBTREES, NULL);
    const Scene *scene = place("mesh", path, ",{'op':'add','id':'a','mesh':'s'}");
    assert_string_equal(chain_of("a"), "3970 12@0.5");
    assert_vec3(first_lod_bounds("a").min, 12, -1, -1);
    assert_int_equal(living_meshes(scene), 2);
    assert_int_equal(living_meshes(place("mesh", path, ",{'op':'remove','mesh':'s'}")), 0);
    place("mesh", path,
          textf(",{'op':'mesh','id':'whole','file':'%s','lods':[]},{'op':'add','id':'a','mesh':'whole'}", path));
    assert_string_equal(chain_of("a"), "3970");
}

TEST(a_lod_that_does_not_exist_is_a_fault_of_its_node) {
    const char *path = blockout("lods/bad.gltf", "0", "{" BALL "," LODS("7") "}", NULL);
    assert_fails(vsmsim("info %s", path), 2, "nodes[0]: nodes[7] does not exist");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_faulty_chain_is_refused_with_its_cause),
        cmocka_unit_test(nodes_with_the_same_lods_share_them),
        cmocka_unit_test(a_subtrees_meshes_pair_up_and_keep_their_places),
        cmocka_unit_test(a_merged_file_brings_its_chain_and_takes_it_away),
        cmocka_unit_test(a_lod_that_does_not_exist_is_a_fault_of_its_node),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
