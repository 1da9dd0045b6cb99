// The settings of a random trace. Each function writes members of a JSON object.
#pragma once

#include "support/random_text.h"

// A policy that knows the future cannot run with a light or resolution policy that reads costs, and a replay cannot
// turn to the latter midway. So a trace either starts with one that `reads_costs`, or never has one.
void put_first_settings(RandomText *text, bool reads_costs);
void put_changed_settings(RandomText *text, bool reads_costs);
// Turns all shadows off, or on again.
void put_shadow_switch(RandomText *text, bool on);
