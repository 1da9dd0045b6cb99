#include "analysis/least_squares.h"

#include <math.h>
#include <string.h>

// A smaller share of a sum of squares is rounding.
static const double NEGLIGIBLE = 1e-10;

double weighted_sum(const double *weights, const double *x, size_t terms) {
    double sum = 0;
    for (size_t i = 0; i < terms; i++)
        sum += weights[i] * x[i];
    return sum;
}

void equations_add_sample(NormalEquations *equations, const double *x, double y, double importance) {
    for (size_t i = 0; i < equations->terms; i++) {
        for (size_t j = 0; j < equations->terms; j++)
            equations->xx[i][j] += importance * x[i] * x[j];
        equations->xy[i] += importance * x[i] * y;
    }
    equations->yy += importance * y * y;
    equations->samples++;
}

void equations_merge(NormalEquations *equations, const NormalEquations *other) {
    for (size_t i = 0; i < equations->terms; i++) {
        for (size_t j = 0; j < equations->terms; j++)
            equations->xx[i][j] += other->xx[i][j];
        equations->xy[i] += other->xy[i];
    }
    equations->yy += other->yy;
    equations->samples += other->samples;
}

// The matrix, with xy as its last column.
typedef struct {
    double rows[MAX_TERMS][MAX_TERMS + 1];
    bool eliminated[MAX_TERMS];
} Reduced;

// Gauss-Jordan on the chosen terms, passing over any that earlier ones give. Sums of products need no pivoting.
static Reduced eliminate(const NormalEquations *equations, const bool *chosen) {
    size_t n = equations->terms;
    Reduced r = {0};
    for (size_t i = 0; i < n; i++) {
        memcpy(r.rows[i], equations->xx[i], n * sizeof(double));
        r.rows[i][n] = equations->xy[i];
    }
    for (size_t pivot = 0; pivot < n; pivot++) {
        r.eliminated[pivot] = chosen[pivot] && r.rows[pivot][pivot] > NEGLIGIBLE * equations->xx[pivot][pivot];
        for (size_t i = 0; r.eliminated[pivot] && i < n; i++) {
            double factor = i == pivot ? 0 : r.rows[i][pivot] / r.rows[pivot][pivot];
            for (size_t j = 0; j <= n; j++)
                r.rows[i][j] -= factor * r.rows[pivot][j];
        }
    }
    return r;
}

// The term at 0 whose rise would help most, or `terms`.
static size_t steepest_term(const NormalEquations *equations, const bool *chosen, const double *weights) {
    size_t best = equations->terms;
    double steepest = NEGLIGIBLE * sqrt(equations->yy);
    for (size_t i = 0; i < equations->terms; i++) {
        if (chosen[i] || equations->xx[i][i] == 0)
            continue;
        double slope =
            (equations->xy[i] - weighted_sum(weights, equations->xx[i], equations->terms)) / sqrt(equations->xx[i][i]);
        if (slope > steepest) {
            steepest = slope;
            best = i;
        }
    }
    return best;
}

// Moves towards the best weights for the chosen terms. Returns false if one reached 0 on the way, and was dropped.
static bool advance(const NormalEquations *equations, bool *chosen, double *weights) {
    double goal[MAX_TERMS], share = 1;
    size_t blocking = equations->terms;
    Reduced reduced = eliminate(equations, chosen);
    for (size_t i = 0; i < equations->terms; i++) {
        goal[i] = reduced.eliminated[i] ? reduced.rows[i][equations->terms] / reduced.rows[i][i] : 0;
        if (chosen[i] && goal[i] < 0 && weights[i] / (weights[i] - goal[i]) <= share) {
            share = weights[i] / (weights[i] - goal[i]);
            blocking = i;
        }
    }
    for (size_t i = 0; i < equations->terms; i++) {
        chosen[i] &= i != blocking;
        weights[i] = chosen[i] ? fmax(0, weights[i] + share * (goal[i] - weights[i])) : 0;
    }
    return blocking == equations->terms;
}

void equations_solve(const NormalEquations *equations, double weights[MAX_TERMS]) {
    size_t n = equations->terms;
    bool chosen[MAX_TERMS] = {0};
    memset(weights, 0, MAX_TERMS * sizeof *weights);
    // Only rounding can make it go in circles.
    for (size_t round = 0, term; round < 10 * n && (term = steepest_term(equations, chosen, weights)) < n; round++) {
        chosen[term] = true;
        while (!advance(equations, chosen, weights))
            continue;
    }
}

// The solver passes over a term that is 0 in every sample.
static void drop_term(NormalEquations *equations, size_t term) {
    equations->xx[term][term] = 0;
}

void equations_solve_rest(const NormalEquations *equations, const bool given[MAX_TERMS], double weights[MAX_TERMS]) {
    size_t n = equations->terms;
    NormalEquations rest = *equations;
    for (size_t i = 0; i < n; i++)
        weights[i] = given[i] ? weights[i] : 0;
    for (size_t i = 0; i < n; i++) {
        rest.xy[i] -= weighted_sum(weights, equations->xx[i], n);
        if (given[i])
            drop_term(&rest, i);
    }
    double found[MAX_TERMS];
    equations_solve(&rest, found);
    for (size_t i = 0; i < n; i++)
        weights[i] += found[i];
}

double equations_solve_scale(const NormalEquations *equations, const double weights[MAX_TERMS]) {
    size_t n = equations->terms, sum = 0; // the weighted sum takes the place of its first term
    while (sum < n && weights[sum] == 0)
        sum++;
    if (sum == n)
        return 0;
    NormalEquations joined = *equations;
    double products[MAX_TERMS], found[MAX_TERMS];
    for (size_t i = 0; i < n; i++) {
        joined.xx[i][sum] = joined.xx[sum][i] = products[i] = weighted_sum(weights, equations->xx[i], n);
        if (weights[i] > 0)
            drop_term(&joined, i);
    }
    joined.xx[sum][sum] = weighted_sum(weights, products, n);
    joined.xy[sum] = weighted_sum(weights, equations->xy, n);
    equations_solve(&joined, found);
    return found[sum];
}

double equations_miss(const NormalEquations *equations, const double weights[MAX_TERMS]) {
    double miss = equations->yy;
    for (size_t i = 0; i < equations->terms; i++)
        miss += weights[i] * (weighted_sum(weights, equations->xx[i], equations->terms) - 2 * equations->xy[i]);
    return fmax(NEGLIGIBLE * equations->yy, miss);
}

double equations_own_part(const NormalEquations *equations, size_t term) {
    bool others[MAX_TERMS];
    for (size_t i = 0; i < MAX_TERMS; i++)
        others[i] = i != term;
    double own = eliminate(equations, others).rows[term][term];
    return own > NEGLIGIBLE * equations->xx[term][term] ? own : 0;
}
