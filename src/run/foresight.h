// Gives a replay's configurations the policies that their settings name, and the future to those that ask for it.
#pragma once

#include "run/replay.h"

// Call it whenever the settings may have changed.
bool replay_choose_policies(Replay *replay, Error *error);

// Makes each configuration's future in one replay, with the plan's trace, device and frame limit. Those from `needed`
// on are for later, and are all left NULL if they would take too much memory. After a failure the futures end early.
bool foresight_find(const ReplayPlan *plan, size_t needed, Future **futures, Error *error);
