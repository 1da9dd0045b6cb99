#version 460
// Gives each draw an empty record for the tally to fill.
#include "common/kernel.glsl"

void main() {
    uint index = thread_index();
    if (index >= queue_length(QUEUE_DRAWS))
        return;
    u.noting.work.at[index] =
        DrawWork(ITEMS(DrawArray, QUEUE_DRAWS)[index].instance, ITEMS(DrawArray, QUEUE_DRAWS)[index].mip_view, 0u, 0u);
}
