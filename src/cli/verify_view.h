// Prints the result of `verify`.
#pragma once

#include "analysis/verdict.h"

#include <stdio.h>

void verdict_print(const Verdict *verdict, FILE *stream);
void verdict_print_json(const Verdict *verdict, bool complete, FILE *stream);
void verdict_print_junit(const Verdict *verdict, FILE *stream);
