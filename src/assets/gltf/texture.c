// Decodes the one channel of a texture that a mask is made from.
#include "assets/gltf/model.h"
#include "base/memory.h"
#include "base/text.h"

#include <limits.h>
#include <stb/stb_image.h>
#include <string.h>
#include <webp/decode.h>

enum { GL_CLAMP_TO_EDGE = 33071, GL_MIRRORED_REPEAT = 33648 };

static bool is_jpeg(Span file) {
    return has_magic(file, "\xff\xd8");
}

static bool is_for_stb(Span file) {
    return (has_magic(file, "\x89PNG") || is_jpeg(file)) && file.size <= INT_MAX;
}

// Reads the header alone, so that a size can be refused before it is allocated.
static bool check_image(Model *model, Span file) {
    int width, height, channels;
    if (is_for_stb(file) ? !stbi_info_from_memory(file.data, (int)file.size, &width, &height, &channels)
                         : !WebPGetInfo(file.data, file.size, &width, &height))
        return model_fail(model, "an alpha mask needs it, but it is no PNG, JPEG or WebP (for KTX2, convert the file "
                                 "with `gltf-transform ktxdecompress`)");
    if (width > MAX_MASK_SIZE || height > MAX_MASK_SIZE)
        return model_fail(model, "it is %d by %d, and the limit for an alpha mask is %d", width, height, MAX_MASK_SIZE);
    return model_reserve(model, (size_t)width * (size_t)height);
}

static void decode_image(Model *model, Span file, ChannelName name, Channel *channel) {
    if (!check_image(model, file) || (name == CHANNEL_ALPHA && is_jpeg(file)))
        return;
    int width, height, channels;
    uint8_t *rgba = is_for_stb(file) ? stbi_load_from_memory(file.data, (int)file.size, &width, &height, &channels, 4)
                                     : WebPDecodeRGBA(file.data, file.size, &width, &height);
    if (!rgba) {
        model_fail(model, "the image is damaged");
        return;
    }
    size_t count = (size_t)width * (size_t)height;
    *channel = (Channel){NEW_ARRAY(uint8_t, count), .width = (uint32_t)width, .height = (uint32_t)height};
    for (size_t i = 0; i < count; i++)
        channel->texels[i] = rgba[4 * i + name];
    (is_for_stb(file) ? stbi_image_free : WebPFree)(rgba);
}

// A JPEG has no alpha, so its absence changes no shadow. One that is there is judged by its bytes.
static bool is_absent_jpeg(Model *model, const cJSON *json, const char *uri) {
    bool named_so = text_ends_with(uri, ".jpg") || text_ends_with(uri, ".jpeg") ||
                    strcmp(field_text(model, json, "mimeType", ""), "image/jpeg") == 0;
    return named_so && uri_is_absent(model, uri);
}

static Channel load_image(Model *model, const cJSON *texture, ChannelName name) {
    static const char *const sources[] = {"EXT_texture_webp", "KHR_texture_basisu", "EXT_texture_avif",
                                          "MSFT_texture_dds"};
    uint32_t index = field_index(model, texture, "source", IMAGES);
    for (size_t i = 0; index == NONE && i < COUNT_OF(sources); i++)
        index = field_index(model, extension(texture, sources[i]), "source", IMAGES);
    Channel image = {0};
    if (index == NONE)
        return image;
    const cJSON *json = model->tables[IMAGES][index];
    const char *uri = field_text(model, json, "uri", NULL);
    if (uri && name == CHANNEL_ALPHA && is_absent_jpeg(model, json, uri))
        return image;
    Span file;
    if (uri ? load_uri(model, uri, &file)
            : load_view(model, required_index(model, json, "bufferView", BUFFER_VIEWS), &file))
        decode_image(model, file, name, &image);
    model_check(model, IMAGES, index);
    return image;
}

static WrapMode read_wrap(Model *model, const cJSON *sampler, const char *name) {
    uint32_t mode = field_integer(model, sampler, name, 0);
    if (mode == GL_CLAMP_TO_EDGE)
        return WRAP_CLAMP;
    return mode == GL_MIRRORED_REPEAT ? WRAP_MIRROR : WRAP_REPEAT;
}

Channel load_channel(Model *model, const cJSON *texture_info, ChannelName name) {
    const cJSON *texture = field_target(model, texture_info, "index", TEXTURES);
    const cJSON *sampler = field_target(model, texture, "sampler", SAMPLERS);
    Channel channel = load_image(model, texture, name);
    if (!channel.texels) {
        channel = (Channel){NEW(uint8_t), .width = 1, .height = 1};
        channel.texels[0] = UINT8_MAX;
    }
    channel.wrap_u = read_wrap(model, sampler, "wrapS");
    channel.wrap_v = read_wrap(model, sampler, "wrapT");
    return channel;
}
