// Prints the result of `verify`.
#pragma once

#include "analysis/verdict.h"
#include "cli/junit.h"
#include "cli/table.h"

// The line of counts alone, and the same after the tables of what was found.
void verdict_print_counts(const Verdict *verdict, const char *before, Style style, FILE *stream);
void verdict_print(const Verdict *verdict, const char *before_counts, FILE *stream);
// Likewise, into an open object.
void verdict_write_counts(const Verdict *verdict, JsonWriter *json);
void verdict_write_members(const Verdict *verdict, bool complete, JsonWriter *json);

// To an stb_ds array, which owns their names and details.
void verdict_add_cases(const Verdict *verdict, const char *prefix, JunitCase **all);
void verdict_cases_free(JunitCase *cases);
