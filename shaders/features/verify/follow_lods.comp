#version 460
// Lists the casters that changed their LOD in this frame, or went into or out of range.
#include "common/kernel.glsl"
#include "features/verify/checks.h"

OWN_UNIFORMS(VerifyUniforms);

void main() {
    uint handle = thread_index();
    if (handle >= unless_halted(OWN.instance_count))
        return;
    uint flags = frame.world.instances.at[handle].flags;
    uint before = OWN.choices.at[handle];
    uint choice = flags & (INSTANCE_CHOICE | INSTANCE_CASTS);
    uint changed = before == NONE ? 0u : before ^ choice;
    OWN.choices.at[handle] = choice;
    if (changed != 0u && has(flags, INSTANCE_BY_DISTANCE) && has(flags, INSTANCE_CASTS << INSTANCE_IN_RANGE_SHIFT))
        OWN.lod_changes.at[1u + atomicAdd(OWN.lod_changes.at[0], 1u)] =
            handle | flag_if(has(changed, INSTANCE_OUT_OF_RANGE), LOD_CHANGE_OF_RANGE) |
            flag_if(has(changed & choice, INSTANCE_CASTS), LOD_CHANGE_REVEALS);
}
