// Least squares with weights that may not be negative, by the active set method of Lawson and Hanson.
#pragma once

#include <stddef.h>

enum { MAX_TERMS = 24 };

// The sums of products over some samples. Start with {.terms = N}.
typedef struct {
    size_t terms;
    double samples;
    double xx[MAX_TERMS][MAX_TERMS], xy[MAX_TERMS], yy;
} NormalEquations;

void equations_add_sample(NormalEquations *equations, const double *x, double y);
void equations_merge(NormalEquations *equations, const NormalEquations *other);

// Returns the sum of the squared residuals.
double equations_solve(const NormalEquations *equations, double weights[MAX_TERMS]);
// The sum of squares of the part of a term that no mix of the others gives. 0 if there is none.
double equations_own_part(const NormalEquations *equations, size_t term);
