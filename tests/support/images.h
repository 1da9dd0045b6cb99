// Pictures that `vsmsim render` makes, decoded. They live until the test program ends.
#pragma once

#include "features/project/picture.h"
#include "support/testing.h"

const Picture *image_decoded(const void *png, size_t size);
const Picture *image_at(const char *path);
// Runs `vsmsim render ARGUMENTS -o FILE`, which must succeed.
const Picture *rendered(const char *format, ...) PRINTF_LIKE(1);

// A grey level, or 0xRRGGBB.
uint32_t pixel_at(const Picture *image, uint32_t x, uint32_t y);
size_t pixels_of(const Picture *image, uint32_t value);
// Of two pictures of one size.
size_t pixels_differing(const Picture *a, const Picture *b);
