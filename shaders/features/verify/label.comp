#version 460
// Stores the labels of the instances that changed, and forgets the LODs of those whose pages are redrawn.
#include "common/kernel.glsl"
#include "features/verify/checks.h"

OWN_UNIFORMS(VerifyUniforms);

void main() {
    if (thread_index() >= unless_halted(OWN.change_count))
        return;
    Change change = OWN.changes.at[thread_index()];
    if (change.before == NONE)
        OWN.labels.at[change.handle] = change.label;
    if (change.invalidates != 0u)
        OWN.choices.at[change.handle] = NONE;
}
