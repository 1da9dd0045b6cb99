// What a material means for shadows: its sidedness and, in MASK mode, one bit for each texel of its base colour.
#include "assets/gltf/model.h"
#include "base/memory.h"
#include "base/text.h"

#include <limits.h>
#include <stb/stb_image.h>
#include <string.h>
#include <webp/decode.h>

enum { GL_CLAMP_TO_EDGE = 33071, GL_MIRRORED_REPEAT = 33648 };
enum { ALPHA_OPAQUE, ALPHA_MASK, ALPHA_BLEND };

typedef struct {
    bool masked;
    double factor, cutoff;
    const cJSON *texture_info;
} AlphaTest;

// Alpha is the last of a pixel's bytes.
typedef struct {
    uint8_t *pixels;
    int width, height;
    size_t pixel_size;
} Image;

static AlphaTest read_alpha_test(Model *model, uint32_t index) {
    static const char *const modes[] = {"OPAQUE", "MASK", "BLEND", NULL};
    const cJSON *json = index == NONE ? NULL : model->tables[MATERIALS][index];
    if (field_choice(model, json, "alphaMode", modes) != ALPHA_MASK)
        return (AlphaTest){0};
    const cJSON *glossy = extension(json, "KHR_materials_pbrSpecularGlossiness");
    const cJSON *colour = glossy ? glossy : field(json, "pbrMetallicRoughness");
    double factor[4] = {1, 1, 1, 1};
    field_numbers(model, colour, glossy ? "diffuseFactor" : "baseColorFactor", factor, 4);
    AlphaTest test = {true, factor[3], field_number(model, json, "alphaCutoff", 0.5), NULL};
    // Otherwise every texel passes, or none, and the image may as well be missing.
    if (test.cutoff > 0 && test.factor >= test.cutoff)
        test.texture_info = field(colour, glossy ? "diffuseTexture" : "baseColorTexture");
    return test;
}

UvSource material_uv_source(Model *model, uint32_t index) {
    const cJSON *info = read_alpha_test(model, index).texture_info;
    if (!info)
        return (UvSource){.set = NONE};
    const cJSON *transform = extension(info, "KHR_texture_transform");
    double offset[2] = {0, 0};
    double scale[2] = {1, 1};
    field_numbers(model, transform, "offset", offset, 2);
    field_numbers(model, transform, "scale", scale, 2);
    double angle = fmod(field_number(model, transform, "rotation", 0), 2 * PI);
    double sine = exact_sin(angle);
    double cosine = exact_cos(angle);
    return (UvSource){field_integer(model, transform, "texCoord", field_integer(model, info, "texCoord", 0)),
                      {offset[0], offset[1]},
                      {cosine * scale[0], -sine * scale[0]},
                      {sine * scale[1], cosine * scale[1]}};
}

// Reads the header alone, so that a size can be refused before it is allocated.
static bool measure_image(Model *model, Span file, Image *image, bool *has_alpha) {
    int channels;
    // A PNG's header does not tell of transparency by colour key.
    *has_alpha = !has_magic(file, "\xff\xd8");
    bool png_or_jpeg = (has_magic(file, "\x89PNG") || !*has_alpha) && file.size <= INT_MAX;
    if (png_or_jpeg ? !stbi_info_from_memory(file.data, (int)file.size, &image->width, &image->height, &channels)
                    : !WebPGetInfo(file.data, file.size, &image->width, &image->height))
        return model_fail(model, "an alpha mask needs it, but it is no PNG, JPEG or WebP (for KTX2, convert the file "
                                 "with `gltf-transform ktxdecompress`)");
    if (image->width > MAX_MASK_SIZE || image->height > MAX_MASK_SIZE)
        return model_fail(model, "it is %d by %d, and the limit for an alpha mask is %d", image->width, image->height,
                          MAX_MASK_SIZE);
    return model_reserve(model, (size_t)image->width * (size_t)image->height);
}

// Leaves `pixels` NULL for an image that is opaque by its format.
static void decode_image(Model *model, Span file, Image *image) {
    bool has_alpha;
    if (!measure_image(model, file, image, &has_alpha) || !has_alpha)
        return;
    if (has_magic(file, "\x89PNG")) {
        int channels;
        image->pixel_size = 2;
        image->pixels = stbi_load_from_memory(file.data, (int)file.size, &image->width, &image->height, &channels, 2);
    } else {
        image->pixel_size = 4;
        image->pixels = WebPDecodeRGBA(file.data, file.size, &image->width, &image->height);
    }
    if (!image->pixels)
        model_fail(model, "the image is damaged");
}

// A JPEG has no alpha, so its absence changes no shadow. One that is there is judged by its bytes.
static bool is_absent_jpeg(Model *model, const cJSON *json, const char *uri) {
    bool is_jpeg = text_ends_with(uri, ".jpg") || text_ends_with(uri, ".jpeg") ||
                   strcmp(field_text(model, json, "mimeType", ""), "image/jpeg") == 0;
    return is_jpeg && uri_is_absent(model, uri);
}

static Image load_image(Model *model, const cJSON *texture) {
    static const char *const sources[] = {"EXT_texture_webp", "KHR_texture_basisu", "EXT_texture_avif",
                                          "MSFT_texture_dds"};
    uint32_t index = field_index(model, texture, "source", IMAGES);
    for (size_t i = 0; index == NONE && i < COUNT_OF(sources); i++)
        index = field_index(model, extension(texture, sources[i]), "source", IMAGES);
    Image image = {0};
    if (index == NONE)
        return image;
    const cJSON *json = model->tables[IMAGES][index];
    const char *uri = field_text(model, json, "uri", NULL);
    if (uri && is_absent_jpeg(model, json, uri))
        return image;
    Span file;
    if (uri ? load_uri(model, uri, &file)
            : load_view(model, required_index(model, json, "bufferView", BUFFER_VIEWS), &file))
        decode_image(model, file, &image);
    model_check(model, IMAGES, index);
    return image;
}

static WrapMode read_wrap(Model *model, const cJSON *sampler, const char *name) {
    uint32_t mode = field_integer(model, sampler, name, 0);
    if (mode == GL_CLAMP_TO_EDGE)
        return WRAP_CLAMP;
    return mode == GL_MIRRORED_REPEAT ? WRAP_MIRROR : WRAP_REPEAT;
}

// A mask that lets every texel pass leaves the material solid.
static void make_mask(Model *model, const AlphaTest *test, const Image *image, Material *material) {
    bool passes[256];
    for (int alpha = 0; alpha < 256; alpha++)
        passes[alpha] = alpha / 255.0 * test->factor >= test->cutoff;
    size_t count = (size_t)image->width * (size_t)image->height;
    uint32_t *bits = model_keep(model, NEW_ARRAY(uint32_t, (count + 31) / 32));
    size_t passed = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t bit = passes[image->pixels[(i + 1) * image->pixel_size - 1]];
        bits[i / 32] |= bit << i % 32;
        passed += bit;
    }
    if (passed == count)
        return;
    material->mask_bits = bits;
    material->mask_width = (uint32_t)image->width;
    material->mask_height = (uint32_t)image->height;
}

static void load_mask(Model *model, const AlphaTest *test, Material *material) {
    const cJSON *texture = field_target(model, test->texture_info, "index", TEXTURES);
    const cJSON *sampler = field_target(model, texture, "sampler", SAMPLERS);
    material->wrap_u = read_wrap(model, sampler, "wrapS");
    material->wrap_v = read_wrap(model, sampler, "wrapT");
    Image image = load_image(model, texture);
    Image white = {(uint8_t[]){255}, 1, 1, 1};
    make_mask(model, test, image.pixels ? &image : &white, material);
    if (image.pixel_size == 4)
        WebPFree(image.pixels);
    else
        stbi_image_free(image.pixels);
}

const Material *load_material(Model *model, uint32_t index) {
    static const Material plain = {0};
    if (index == NONE)
        return &plain;
    if (model->materials[index])
        return model->materials[index];
    Material *material = model_keep(model, NEW(Material));
    material->two_sided = cJSON_IsTrue(field(model->tables[MATERIALS][index], "doubleSided"));
    AlphaTest test = read_alpha_test(model, index);
    if (test.masked)
        load_mask(model, &test, material);
    if (model_check(model, MATERIALS, index))
        model->materials[index] = material;
    return model->materials[index];
}
