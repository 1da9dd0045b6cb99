// Worse shadows are cheaper. So beside a tolerance, these keep a run from passing because it gave up quality.
#pragma once

#include "analysis/diff.h"
#include "stats/reader.h"

// Adds problems and notes to the diff of two stats files, whose summaries it must have.
void diff_guard_quality(FileDiff *file, const StatsReader *const runs[SIDE_COUNT], const DiffRules *rules);
