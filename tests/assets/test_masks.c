#include "support/gltf_files.h"
#include "support/meshes.h"

#include <stb/stb_image_write.h>
#include <webp/encode.h>

// Three texels by two.
static const uint8_t PIXELS[] = {9, 9, 9, 0, 9, 9, 9, 127, 9, 9, 9, 128, 9, 9, 9, 255, 9, 9, 9, 200, 9, 9, 9, 1};

static const char *masked_file(const char *image, const char *material, const char *texture_info) {
    GltfFile file = {0};
    ADD_VEC3S(&file, 0, 0, 0, 1, 0, 0, 0, 1, 0);
    ADD_FLOATS(&file, "VEC2", 2, 0, 0, 1, 0, 0, 1);
    ADD_FLOATS(&file, "VEC2", 2, 0, 0, 2, 0, 0, 2);
    stbi_write_png(scratch_path("mask.png"), 3, 2, 4, PIXELS, 0);
    return gltf_write(&file,
                      textf("'meshes':[{'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':1,'TEXCOORD_1':2},"
                            "'material':0}]}],'nodes':[{'mesh':0}],'images':[{'uri':'%s'}],"
                            "'samplers':[{'wrapS':33071,'wrapT':33648}],'textures':[{'source':0,'sampler':0}],"
                            "'materials':[{%s,'pbrMetallicRoughness':{%s}}]",
                            image, material, texture_info));
}

#define TEXTURE "'baseColorTexture':{'index':0}"
#define SOLID (-1)

static void check_mask(const char *image, const char *material, const char *colour, int64_t bits) {
    Mesh *mesh = loaded_mesh(masked_file(image, material, colour));
    const uint32_t *mask = mesh->materials[0].mask_bits;
    assert_int_equal(mask ? (int64_t)mask[0] : SOLID, bits);
    assert_int_equal(mesh->uvs != NULL, mask != NULL);
    mesh_free(mesh);
}

TEST(texels_pass_when_alpha_times_factor_reaches_the_cutoff) {
    check_mask("mask.png", "'alphaMode':'MASK'", TEXTURE, 0x1c);
    check_mask("mask.png", "'alphaMode':'MASK','alphaCutoff':1", TEXTURE, 0x08);
    check_mask("mask.png", "'alphaMode':'MASK'", TEXTURE ",'baseColorFactor':[0,0,0,0.7]", 0x18);
    check_mask("mask.png", "'alphaMode':'MASK'", "'baseColorFactor':[1,1,1,0.4]", 0);
    check_mask("absent.png", "'alphaMode':'MASK'", TEXTURE ",'baseColorFactor':[1,1,1,0.4]", 0);
    stbi_write_png(scratch_path("misnamed.jpg"), 3, 2, 4, PIXELS, 0);
    check_mask("misnamed.jpg", "'alphaMode':'MASK'", TEXTURE, 0x1c);
    uint8_t *webp;
    size_t size = WebPEncodeLosslessRGBA(PIXELS, 3, 2, 12, &webp);
    scratch_bytes("mask.webp", webp, size);
    WebPFree(webp);
    check_mask("mask.webp", "'alphaMode':'MASK'", TEXTURE, 0x1c);
}

TEST(what_cannot_cut_a_hole_is_solid) {
    check_mask("mask.png", "'alphaMode':'MASK','alphaCutoff':0", TEXTURE, SOLID);
    check_mask("absent.png", "'alphaMode':'MASK','alphaCutoff':0", TEXTURE, SOLID);
    check_mask("absent.JPG", "'alphaMode':'MASK'", TEXTURE, SOLID);
    check_mask("absent','mimeType':'image/jpeg", "'alphaMode':'MASK'", TEXTURE, SOLID);
    stbi_write_jpg(scratch_path("mask.jpg"), 3, 2, 4, PIXELS, 90);
    check_mask("mask.jpg", "'alphaMode':'MASK'", TEXTURE, SOLID);
}

TEST(blending_is_a_mask_at_one_half) {
    check_mask("mask.png", "'alphaMode':'BLEND','alphaCutoff':1", TEXTURE, 0x1c);
    check_mask("mask.png", "'alphaMode':'BLEND'", "'baseColorFactor':[1,1,1,0]", 0);
    check_mask("mask.png", "'alphaMode':'BLEND'", "'baseColorFactor':[1,1,1,0.5]", SOLID);
    check_mask("absent.png", "'alphaMode':'BLEND'", TEXTURE, SOLID);
}

#define TRANSMITS(factor, more) "'extensions':{'KHR_materials_transmission':{'transmissionFactor':" #factor more "}}"
#define BY_RED ",'transmissionTexture':{'index':0}"

static bool is_glass(const char *image, const char *material, const char *colour) {
    Mesh *mesh = loaded_mesh(masked_file(image, material, colour));
    bool glass = mesh->materials[0].glass;
    assert_int_equal(mesh->glass_triangle_count, glass);
    mesh_free(mesh);
    return glass;
}

TEST(what_transmits_half_is_glass_or_a_hole) {
    assert_true(is_glass("mask.png", TRANSMITS(0.5, ""), ""));
    assert_true(is_glass("mask.png", "'alphaMode':'BLEND'", "'baseColorFactor':[1,1,1,0.49]"));
    check_mask("mask.png", "'alphaMode':'BLEND'", TEXTURE ",'baseColorFactor':[1,1,1,0.49]", SOLID);
    assert_false(is_glass("mask.png", "'alphaMode':'MASK'", "'baseColorFactor':[1,1,1,0.49]"));
    assert_false(is_glass("mask.png", TRANSMITS(0.49, ""), ""));
    assert_false(is_glass("mask.png", TRANSMITS(1, BY_RED), ""));
    stbi_write_png(scratch_path("red.png"), 3, 1, 1, (uint8_t[]){255, 127, 128}, 0);
    check_mask("red.png", TRANSMITS(1, BY_RED), "", 0x2);
    check_mask("red.png", TRANSMITS(0.9, BY_RED), "", 0x6);
    assert_true(is_glass("red.png", "'alphaMode':'MASK'," TRANSMITS(1, BY_RED), TEXTURE));
    assert_false(is_glass("red.png", "'alphaMode':'MASK'," TRANSMITS(0.9, BY_RED), TEXTURE));
    stbi_write_jpg(scratch_path("red.jpg"), 2, 1, 1, (uint8_t[]){20, 20}, 90);
    assert_false(is_glass("red.jpg", TRANSMITS(1, BY_RED), ""));
}

TEST(a_mask_needs_its_image) {
    Error error;
    assert_null(mesh_from_gltf(masked_file("absent.png", "'alphaMode':'MASK'", TEXTURE), &error));
    assert_contains(error.message, "materials[0]: images[0]: ");
    scratch_file("mask.ktx2", "\xabKTX 20\xbb");
    assert_null(mesh_from_gltf(masked_file("mask.ktx2", "'alphaMode':'MASK'", TEXTURE), &error));
    assert_contains(error.message, "ktxdecompress");
}

// Scale, then a turn that is counter-clockwise with v pointing down, then the offset.
TEST(texture_transforms_and_wrap_modes_carry_over) {
    Mesh *mesh = loaded_mesh(masked_file("mask.png", "'alphaMode':'MASK','doubleSided':true",
                                         "'baseColorTexture':{'index':0,'extensions':{'KHR_texture_transform':{"
                                         "'offset':[10,20],'rotation':1.5707963268,'scale':[3,4],'texCoord':1}}}"));
    assert_point(((Vec3){mesh->uvs[1].x, mesh->uvs[1].y, 0}), 10, 14, 0);
    assert_point(((Vec3){mesh->uvs[2].x, mesh->uvs[2].y, 0}), 18, 20, 0);
    Material material = mesh->materials[0];
    assert_true(material.two_sided && material.wrap_u == WRAP_CLAMP && material.wrap_v == WRAP_MIRROR);
    assert_true(material.mask_width == 3 && material.mask_height == 2);
    mesh_free(mesh);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(texels_pass_when_alpha_times_factor_reaches_the_cutoff),
        cmocka_unit_test(what_cannot_cut_a_hole_is_solid),
        cmocka_unit_test(blending_is_a_mask_at_one_half),
        cmocka_unit_test(what_transmits_half_is_glass_or_a_hole),
        cmocka_unit_test(a_mask_needs_its_image),
        cmocka_unit_test(texture_transforms_and_wrap_modes_carry_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
