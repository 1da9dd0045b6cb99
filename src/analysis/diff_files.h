// The comparison of one pair of files.
#pragma once

#include "analysis/diff.h"

// Fills in a FileDiff that has only its name. Fails when a side cannot be read.
bool diff_files(FileDiff *file, const char *const paths[SIDE_COUNT], const DiffRules *rules, Error *error);
