// Least squares with weights that may not be negative, by the active set method of Lawson and Hanson.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MAX_TERMS = 24 };

// The sums of products over some samples. Start with {.terms = N}.
typedef struct {
    size_t terms;
    double samples;
    double xx[MAX_TERMS][MAX_TERMS], xy[MAX_TERMS], yy;
} NormalEquations;

double weighted_sum(const double *weights, const double *x, size_t terms);

// The sample's squared residual counts `importance` times.
void equations_add_sample(NormalEquations *equations, const double *x, double y, double importance);
void equations_merge(NormalEquations *equations, const NormalEquations *other);

void equations_solve(const NormalEquations *equations, double weights[MAX_TERMS]);
// Keeps the weights that are given, and finds the others.
void equations_solve_rest(const NormalEquations *equations, const bool given[MAX_TERMS], double weights[MAX_TERMS]);
// The best factor for the weights that are above 0, while the other terms have any weight.
double equations_solve_scale(const NormalEquations *equations, const double weights[MAX_TERMS]);
// The sum of the squared residuals.
double equations_miss(const NormalEquations *equations, const double weights[MAX_TERMS]);
// The sum of squares of the part of a term that no mix of the others gives. 0 if there is none.
double equations_own_part(const NormalEquations *equations, size_t term);
