#version 460
// Stores this frame's instance changes, and keeps the old states for invalidation.
#include "common/kernel.glsl"

void main() {
    uint index = thread_index();
    if (index >= unless_halted(frame.world.update_count))
        return;
    InstanceUpdate update = frame.world.updates.at[index];
    bool moves = update.state == NONE;
    InstanceArray states = EITHER(InstanceArray, moves, frame.world.instances, frame.world.new_states);
    GpuInstance before = frame.world.instances.at[update.handle], now = states.at[moves ? update.handle : update.state];
    if (moves) {
        now.cell = update.cell;
        now.offset = update.offset;
        now.changed_tick = frame.world.tick;
    }
    bool hidden = has(before.flags, INSTANCE_CASTS << INSTANCE_IN_RANGE_SHIFT) && !has(before.flags, INSTANCE_CASTS);
    now.flags |= flag_if(hidden && has(now.flags, INSTANCE_BY_DISTANCE), INSTANCE_WAS_HIDDEN);
    frame.world.before.at[index] = before;
    frame.world.instances.at[update.handle] = now;
}
