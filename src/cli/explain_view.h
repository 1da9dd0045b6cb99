// An explanation for people.
#pragma once

#include "run/explain_run.h"

// Each ranking is cut after `top` rows.
void explanation_print(const ExplainRun *run, size_t top, bool markdown);
