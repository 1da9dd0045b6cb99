// Pictures of a frame: their modes, their colours and their pixels.
#pragma once

#include "features/project/shading.h"

#include <stdbool.h>
#include <stddef.h>

// In the order of the PICTURE_ values, from 1.
#define PICTURE_MODE_NAMES "mask|lit|mip|vpage|cache|cause|overdraw|pool|stale|error"
#define MAX_SWATCHES 16

// Both ends are included.
typedef struct {
    int64_t first, last, step;
} FrameRange;

// What it points to must outlive the replay.
typedef struct {
    uint32_t mode;     // a PICTURE_ value
    const char *light; // NULL for all
    const FrameRange *ranges;
    size_t range_count;
} PictureRequest;

typedef struct Picture {
    uint32_t width, height;
    uint32_t channels; // 1 or 3, a byte each
    uint8_t *bytes;    // rows from the top
} Picture;

typedef struct {
    uint32_t count;
    uint32_t colours[MAX_SWATCHES]; // 0xRRGGBB
    const char *meanings[MAX_SWATCHES];
} Legend;

bool picture_is_wanted(const PictureRequest *request, int64_t frame);
// Whether a picture needs that frame drawn in full.
bool picture_depends_on(const PictureRequest *request, int64_t frame);
// Empty for the modes without a palette.
Legend picture_legend(uint32_t mode);
// Fills in `bytes` from the device's words, for a picture whose size is set.
void picture_unpack(Picture *picture, uint32_t mode, const uint32_t *words);
