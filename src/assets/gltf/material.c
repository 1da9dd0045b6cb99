// What a material means for shadows: its sidedness, whether it is glass, and which of its texels are holes.
#include "assets/gltf/model.h"
#include "base/memory.h"

#define GLASS_TRANSMISSION 0.5 // and more

enum { ALPHA_OPAQUE, ALPHA_MASK, ALPHA_BLEND };

static size_t texel_count(const Channel *channel) {
    return (size_t)channel->width * channel->height;
}

// Only a MASK material cannot do without its image. The others are still well described by their factors.
static Channel load_texels(Model *model, const FileMaterial *material, const cJSON *info, ChannelName name) {
    bool had_failed = model->failed;
    Channel channel = load_channel(model, info, name);
    if (model->failed && !had_failed && !(material->needs_image && name == CHANNEL_ALPHA)) {
        warning("%s: materials[%td]: %s; its factor decides alone", model->path, material - model->materials,
                model->error.message);
        model->failed = false;
    }
    return channel;
}

static bool transmits(uint8_t texel, double factor) {
    return texel / 255.0 * factor >= GLASS_TRANSMISSION;
}

static void read_alpha_test(Model *model, const cJSON *json, FileMaterial *material) {
    static const char *const modes[] = {"OPAQUE", "MASK", "BLEND", NULL};
    uint32_t mode = field_choice(model, json, "alphaMode", modes);
    if (mode == ALPHA_OPAQUE)
        return;
    const cJSON *glossy = extension(json, "KHR_materials_pbrSpecularGlossiness");
    const cJSON *colour = glossy ? glossy : field(json, "pbrMetallicRoughness");
    double factor[4] = {1, 1, 1, 1};
    field_numbers(model, colour, glossy ? "diffuseFactor" : "baseColorFactor", factor, 4);
    material->reading = mode == ALPHA_MASK ? READ_MASKED : READ_BLENDED;
    material->needs_image = mode == ALPHA_MASK;
    material->factor = factor[3];
    material->cutoff = mode == ALPHA_MASK ? field_number(model, json, "alphaCutoff", 0.5) : BLEND_CUTOFF;
    // No texel of it would pass, yet it can be seen, as tinted glass or water is.
    material->plain.glass = mode == ALPHA_BLEND && material->factor > 0 && material->factor < BLEND_CUTOFF;
    if (material->plain.glass)
        material->cutoff = 0;
    // Otherwise every texel passes, or none, and the image may as well be missing.
    material->tests_alpha = material->cutoff > 0 && material->factor >= material->cutoff;
    if (material->tests_alpha)
        material->texture = field(colour, glossy ? "diffuseTexture" : "baseColorTexture");
}

// Where only some texels transmit, they become a mask's holes. If the alpha test takes the mask, most texels decide.
static void read_transmission(Model *model, const cJSON *json, FileMaterial *material) {
    double factor = field_number(model, json, "transmissionFactor", 0);
    if (factor < GLASS_TRANSMISSION)
        return;
    const cJSON *info = field(json, "transmissionTexture");
    Channel red = load_texels(model, material, info, CHANNEL_RED);
    size_t clear = 0;
    for (size_t i = 0; i < texel_count(&red); i++)
        clear += transmits(red.texels[i], factor);
    free(red.texels);
    if (clear > 0 && clear < texel_count(&red) && !material->texture && material->cutoff > 0) {
        material->reading = MAX(material->reading, READ_MASKED);
        material->texture = info;
        material->transmission = factor;
    } else if (2 * clear >= texel_count(&red)) {
        material->reading = READ_TRANSLUCENT;
    }
}

static FileMaterial *material_at(Model *model, uint32_t index) {
    return &model->materials[index == NONE ? model_count(model, MATERIALS) : index];
}

const FileMaterial *survey_material(Model *model, uint32_t index) {
    FileMaterial *material = material_at(model, index);
    if (material->surveyed || model->failed)
        return material;
    const cJSON *json = index == NONE ? NULL : model->tables[MATERIALS][index];
    *material = (FileMaterial){.factor = 1, .cutoff = BLEND_CUTOFF};
    read_alpha_test(model, json, material);
    read_transmission(model, extension(json, "KHR_materials_transmission"), material);
    material->plain.two_sided = cJSON_IsTrue(field(json, "doubleSided"));
    material->plain.glass |= material->reading == READ_TRANSLUCENT;
    material->surveyed = model_check(model, MATERIALS, index);
    return material;
}

UvSource material_uv_source(Model *model, uint32_t index) {
    const cJSON *info = survey_material(model, index)->texture;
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

static Channel load_alpha(Model *model, const FileMaterial *material) {
    bool by_transmission = material->transmission > 0;
    Channel channel = load_texels(model, material, material->texture, by_transmission ? CHANNEL_RED : CHANNEL_ALPHA);
    for (size_t i = 0; by_transmission && i < texel_count(&channel); i++)
        channel.texels[i] = transmits(channel.texels[i], material->transmission) ? 0 : UINT8_MAX;
    return channel;
}

static void allocate_mask(Model *model, const Channel *alpha, Material *mask) {
    mask->mask_width = alpha->width;
    mask->mask_height = alpha->height;
    mask->wrap_u = alpha->wrap_u;
    mask->wrap_v = alpha->wrap_v;
    size_t bits = texel_count(alpha) * (mask->graded ? 8 : 1);
    mask->mask_bits = model_keep(model, NEW_ARRAY(uint32_t, (bits + 31) / 32));
}

// A mask that lets every texel pass leaves the material solid.
static void make_plain_mask(Model *model, FileMaterial *material) {
    int least = 0;
    while (least <= UINT8_MAX && least / 255.0 * material->factor < material->cutoff && material->cutoff > 0)
        least++;
    Channel alpha = load_alpha(model, material);
    material->least_passing = INFINITY;
    bool has_holes = false;
    for (size_t i = 0; i < texel_count(&alpha); i++) {
        has_holes |= alpha.texels[i] < least;
        if (alpha.texels[i] >= least)
            material->least_passing = MIN(material->least_passing, alpha.texels[i]);
    }
    if (has_holes)
        allocate_mask(model, &alpha, &material->plain);
    for (size_t i = 0; has_holes && i < texel_count(&alpha); i++)
        material->plain.mask_bits[i / 32] |= (uint32_t)(alpha.texels[i] >= least) << i % 32;
    free(alpha.texels);
}

static void make_graded_mask(Model *model, FileMaterial *material) {
    Channel alpha = load_alpha(model, material);
    material->graded = material->plain;
    material->graded.graded = true;
    allocate_mask(model, &alpha, &material->graded);
    for (size_t i = 0; i < texel_count(&alpha); i++)
        material->graded.mask_bits[i / 4] |= (uint32_t)alpha.texels[i] << 8 * (i % 4);
    free(alpha.texels);
}

const Material *load_material(Model *model, uint32_t index, double least_vertex_alpha) {
    FileMaterial *material = material_at(model, index);
    if (!survey_material(model, index)->surveyed || model->failed)
        return NULL;
    if (!material->loaded)
        make_plain_mask(model, material);
    bool graded = material->tests_alpha && material->least_passing < INFINITY &&
                  material->least_passing / 255 * material->factor * least_vertex_alpha < material->cutoff;
    if (graded && !material->graded.mask_bits && !model->failed)
        make_graded_mask(model, material);
    material->loaded = model_check(model, MATERIALS, index);
    if (!material->loaded)
        return NULL;
    return graded ? &material->graded : &material->plain;
}

MaterialCounts gltf_material_counts(const Gltf *gltf) {
    MaterialCounts counts = {0};
    for (uint32_t i = 0; i <= model_count(gltf->model, MATERIALS); i++)
        counts.of[gltf->model->materials[i].reading] += gltf->model->materials[i].surveyed;
    return counts;
}
