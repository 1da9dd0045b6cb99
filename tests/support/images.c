#include "support/images.h"

#include "base/file.h"
#include "base/memory.h"

#include <stb/stb_image.h>

static Picture **images;

const Picture *image_decoded(const void *png, size_t size) {
    int width, height, channels;
    uint8_t *bytes = stbi_load_from_memory(png, (int)size, &width, &height, &channels, 0);
    assert_non_null(bytes);
    arrput(images, NEW(Picture));
    *arrlast(images) = (Picture){(uint32_t)width, (uint32_t)height, (uint32_t)channels, bytes};
    return arrlast(images);
}

const Picture *image_at(const char *path) {
    Bytes png;
    assert_true(file_read(path, SIZE_MAX / 2, &png, &(Error){0}));
    const Picture *image = image_decoded(png.data, png.size);
    free(png.data);
    return image;
}

const Picture *rendered(const char *format, ...) {
    char arguments[2048];
    va_list values;
    va_start(values, format);
    vsnprintf(arguments, sizeof arguments, format, values);
    va_end(values);
    shell_ok("vsmsim render %s -o $SCRATCH/rendered.png", arguments);
    return image_at(scratch_path("rendered.png"));
}

uint32_t pixel_at(const Picture *image, uint32_t x, uint32_t y) {
    assert_true(x < image->width && y < image->height);
    uint32_t value = 0;
    for (uint32_t channel = 0; channel < image->channels; channel++)
        value = value << 8 | image->bytes[((size_t)y * image->width + x) * image->channels + channel];
    return value;
}

size_t pixels_of(const Picture *image, uint32_t value) {
    size_t count = 0;
    for (uint32_t i = 0; i < image->width * image->height; i++)
        count += pixel_at(image, i % image->width, i / image->width) == value;
    return count;
}

size_t pixels_differing(const Picture *a, const Picture *b) {
    assert_true(a->width == b->width && a->height == b->height && a->channels == b->channels);
    size_t count = 0;
    for (size_t i = 0; i < (size_t)a->width * a->height; i++)
        count += memcmp(a->bytes + i * a->channels, b->bytes + i * a->channels, a->channels) != 0;
    return count;
}
