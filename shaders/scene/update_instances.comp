#version 460
// Stores this frame's instance changes, and keeps the old states for invalidation.
#include "common/kernel.glsl"

void main() {
    uint index = thread_index();
    if (index >= unless_halted(frame.world.update_count))
        return;
    uint handle = frame.world.update_handles.at[index];
    frame.world.before.at[index] = frame.world.instances.at[handle];
    frame.world.instances.at[handle] = frame.world.updates.at[index];
}
