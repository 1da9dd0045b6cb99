#version 460
// Stores this frame's instance changes, and keeps the old states for invalidation.
#include "common/kernel.glsl"

void main() {
    uint index = thread_index();
    if (index >= unless_halted(frame.world.update_count))
        return;
    uint slot = frame.world.update_slots.at[index];
    frame.world.before.at[index] = frame.world.instances.at[slot];
    frame.world.instances.at[slot] = frame.world.updates.at[index];
}
