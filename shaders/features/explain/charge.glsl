// Adds work to the records of its page and of its draw.
#include "common/attribution.h"

OWN_UNIFORMS(AttributionUniforms);

#define ADD_WORK(sum, work) \
    { \
        uint carry = uint(atomicAdd(sum.picoseconds.x, work.picoseconds.x) > ~work.picoseconds.x); \
        if (work.picoseconds.y + carry != 0u) \
            atomicAdd(sum.picoseconds.y, work.picoseconds.y + carry); \
        if (work.masked_texels != 0u) \
            atomicAdd(sum.masked_texels, work.masked_texels); \
    }

void charge(uint draw, uint page_layer, Work work) {
    uint request = PAGES[page_layer >> 1].order;
    uint layer = page_layer & 1u;
    ADD_WORK(OWN.page_work.at[request].layers[layer], work)
    if (REQUESTS[request].cause == COUNTER_CAUSES_RECEIVER_MASK)
        ADD_WORK(OWN.draw_work.at[draw].on_masked, work)
    else if (!IS_CAUSED_BY_INSTANCES(REQUESTS[request].cause))
        ADD_WORK(OWN.draw_work.at[draw].on_others, work)
    else if (layer == LAYER_DYNAMIC)
        ADD_WORK(OWN.draw_work.at[draw].on_invalidated, work)
}
