// What the host and the kernels of all kinds of policy agree on.
#ifndef FEATURES_POLICY_PHASES_H
#define FEATURES_POLICY_PHASES_H

// The variant of a policy's kernel is one of these, shifted past the bits that every kernel gets.
#define POLICY_PHASE_SHIFT 16u
#define POLICY_PHASE_FRAME 0u
#define POLICY_PHASE_RANK 1u
#define POLICY_PHASE_SCHEDULE 2u
#define POLICY_PHASE_HOOKS 3u
#define POLICY_PHASE_POSE 4u
#define POLICY_PHASE_BIAS 5u

// As in common/dispatch.h, whose names a policy must not see.
#define POLICY_MAX_CONFIGURATIONS 64u
#define POLICY_STEP_OFFSET 20

#define POLICY_OVERALL_WORDS 1024u
// Specialization constants from here on are a policy's parameters.
#define POLICY_FIRST_PARAMETER 2

#endif
