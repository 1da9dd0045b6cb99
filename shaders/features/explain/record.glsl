// Records invalidators in the queue `arguments.index`.
#include "common/attribution.h"

// Neighbouring clusters mostly record the same few, so a subgroup drops the repeats of its first ones.
void record_invalidator(uint instance, uint slot, uint dirty) {
    uint page = slot << INVALIDATOR_SLOT_SHIFT | dirty;
    bool wanted = dirty != 0u;
    bool open = wanted;
    [[unroll]] for (int round = 0; round < 3; round++) {
        bool leads = gl_SubgroupInvocationID == subgroupMin(open ? gl_SubgroupInvocationID : NONE);
        uvec2 led = uvec2(subgroupMax(flag_if(leads, instance)), subgroupMax(flag_if(leads, page)));
        bool same = open && led == uvec2(instance, page);
        wanted = wanted && (leads || !same);
        open = open && !same;
    }
    uint index = queue_reserve(arguments.index, uint(wanted));
    if (index != NONE)
        ITEMS(InvalidatorArray, arguments.index)[index] = Invalidator(instance, page);
}
