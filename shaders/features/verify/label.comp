#version 460
// Stores the labels of the instances that changed.
#include "common/kernel.glsl"

void main() {
    if (thread_index() >= unless_halted(u.audit.change_count))
        return;
    Change change = u.audit.changes.at[thread_index()];
    if (change.before == NONE)
        u.audit.labels.at[change.slot] = change.label;
}
