// `render --mode heat`: one picture of many frames, from above.
#pragma once

#include "cli/command.h"

bool render_heat(const Arguments *arguments, Error *error);
