#version 460
// Stores this frame's instance changes, and keeps the old states for invalidation.
#include "common/kernel.glsl"

void main() {
    uint index = thread_index();
    if (index >= unless_halted(u.world.update_count))
        return;
    uint slot = u.world.update_slots.at[index];
    u.world.before.at[index] = u.world.instances.at[slot];
    u.world.instances.at[slot] = u.world.updates.at[index];
}
