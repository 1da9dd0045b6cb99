#include "features/project/picture.h"

#include "base/memory.h"
#include "stats/counters.h"
#include "stats/findings.h"

#define GREEN 0x3fbf4f
#define BLUE 0x3f7fff
#define RED 0xf0402f

// The common causes have Okabe and Ito's colours, which stay apart under colour blindness.
static const uint32_t distinct[] = {0x808000, 0x9a6324, 0xcc79a7, 0xdcbeff, 0xd55e00, 0x800000, 0xf0e442,
                                    0x0072b2, 0x911eb4, 0xfabed4, 0x000075, 0x009e73, 0xe69f00, 0x56b4e9};
_Static_assert(COUNT_OF(distinct) == COUNTER_CAUSES_RECEIVER_MASK - COUNTER_CAUSES_CACHE_OFF + 1,
               "each cause needs a colour");

static const Legend legends[PICTURE_MODES] = {
    [PICTURE_MIP] = {MAP_MIPS,
                     {0xe6194b, 0xf58231, 0xffe119, 0x3cb44b, 0x42d4f4, 0x4363d8, 0x911eb4, 0xdcbeff},
                     {"mip 0, or level 8, 16", "mip 1, or level 9, 17", "mip 2, or level 10, 18",
                      "mip 3, or level 11, 19", "mip 4, or level 12, 20", "mip 5, or level 13, 21",
                      "mip 6, or level 6, 14, 22", "mip 7, or level 7, 15"}},
    [PICTURE_CACHE] = {3, {GREEN, BLUE, RED}, {"cached", "static layer cached", "redrawn"}},
    [PICTURE_CAUSE] = {1, {0x707880}, {"cached"}},
    [PICTURE_OVERDRAW] = {7,
                          {0x485060, 0x3060d0, 0x20b0b0, 0x60d040, 0xffe030, 0xff7020, 0xffffff},
                          {"not drawn in this frame", "1 triangle", "2 to 3", "4 to 7", "8 to 15", "16 to 31",
                           "32 or more"}},
    [PICTURE_POOL] = {5,
                      {GREEN, BLUE, RED, 0xc0c0c0, 0x181818},
                      {"cached", "static layer cached", "redrawn", "retained", "free"}},
    [PICTURE_ERROR] = {3,
                       {RED, BLUE, 0xf032e6},
                       {"a shadow is missing", "a shadow is false", "both, from different lights"}},
};

// Two modes show what every earlier frame left: retained pages, and why a page is stale.
bool picture_depends_on(const PictureRequest *request, int64_t frame) {
    return request->mode == PICTURE_POOL || request->mode == PICTURE_STALE || picture_is_wanted(request, frame);
}

bool picture_is_wanted(const PictureRequest *request, int64_t frame) {
    for (size_t i = 0; i < request->range_count; i++) {
        FrameRange range = request->ranges[i];
        if (frame >= range.first && frame <= range.last && (frame - range.first) % range.step == 0)
            return true;
    }
    return false;
}

static void add_swatch(Legend *legend, uint32_t colour, const char *meaning) {
    legend->colours[legend->count] = colour;
    legend->meanings[legend->count++] = meaning;
}

Legend picture_legend(uint32_t mode) {
    static const uint32_t reason_colours[STALE_REASONS] = {0,        0x4363d8, 0x469990, 0x42d4f4, 0xdcbeff,
                                                           0x9a6324, 0xbfef45, 0x911eb4, 0xf032e6, 0xf58231,
                                                           0xffe119, 0x3cb44b, 0xff0000};
    Legend legend = legends[mode];
    for (size_t i = 0; i < COUNT_OF(distinct) && mode == PICTURE_CAUSE; i++)
        add_swatch(&legend, distinct[i], counter_table[COUNTER_CAUSES_CACHE_OFF + i].name);
    for (uint32_t reason = STALE_NONE + 1; reason < STALE_REASONS && mode == PICTURE_STALE; reason++)
        add_swatch(&legend, reason_colours[reason], stale_reasons[reason].name);
    return legend;
}

void picture_unpack(Picture *picture, uint32_t mode, const uint32_t *words) {
    size_t pixels = (size_t)picture->width * picture->height;
    picture->channels = mode == PICTURE_MASK ? 1 : 3;
    picture->bytes = reallocate(picture->bytes, pixels * picture->channels);
    uint8_t *next = picture->bytes;
    for (size_t i = 0; i < pixels; i++) {
        uint32_t word = words[i] || mode != PICTURE_MASK ? words[i] : UINT32_MAX;
        for (uint32_t channel = picture->channels; channel-- > 0;)
            *next++ = (uint8_t)(word >> 8 * channel);
    }
}
