// Gives a replay's configurations the policies that their settings name, and the future to those that ask for it.
#pragma once

#include "run/replay.h"

// Call it whenever the settings may have changed.
bool replay_choose_policies(Replay *replay, Error *error);
