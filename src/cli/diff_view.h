// The forms that a diff's result takes.
#pragma once

#include "analysis/diff.h"

void diff_print(const Diff *diff, FILE *stream);
// For a pull request.
void diff_print_markdown(const Diff *diff, FILE *stream);
// A test case per pair of files.
void diff_print_junit(const Diff *diff, FILE *stream);
void diff_print_json(const Diff *diff, FILE *stream);
