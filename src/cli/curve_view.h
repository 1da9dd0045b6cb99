// Prints the result of `curve`.
#pragma once

#include "analysis/curve_result.h"

void curve_print_text(const CurveResult *result);
void curve_print_csv(const CurveResult *result);
void curve_print_json(const CurveResult *result);
