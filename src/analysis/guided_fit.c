#include "analysis/guided_fit.h"

#include <math.h>

// The share of the squared error on unseen samples that each weight of its own must remove: a quarter up to 400
// samples, and a twentieth from 2,000. Neighbouring frames are much alike, so chance gains more than their number
// suggests.
static double least_gain(double samples) {
    return fmax(0.05, fmin(0.25, 100 / samples));
}

typedef struct {
    NormalEquations equations;
    double scale; // the best while every guess is kept
} Basis;

typedef struct {
    const NormalEquations *folds;
    size_t fold_count;
    const double *guesses;
    Basis without[MAX_FOLDS]; // each fold's others
} Search;

// `left_out` may be `fold_count`, for none.
static Basis basis_without(const Search *search, size_t left_out) {
    Basis basis = {.equations.terms = search->folds[0].terms};
    for (size_t i = 0; i < search->fold_count; i++)
        if (i != left_out)
            equations_merge(&basis.equations, &search->folds[i]);
    basis.scale = equations_solve_scale(&basis.equations, search->guesses);
    return basis;
}

// The scale stays as it was when a term leaves: the few that remain would say too little about it.
static void solve(const Search *search, const Basis *basis, GuidedFit *fit) {
    fit->scale = basis->scale;
    for (size_t term = 0; term < basis->equations.terms; term++)
        fit->weights[term] = basis->scale * search->guesses[term];
    equations_solve_rest(&basis->equations, fit->is_scaled, fit->weights);
}

static double unseen_miss(const Search *search, GuidedFit fit) {
    double miss = 0;
    for (size_t i = 0; i < search->fold_count; i++) {
        solve(search, &search->without[i], &fit);
        miss += equations_miss(&search->folds[i], fit.weights);
    }
    return miss;
}

// Frees the term that lowers the miss most. False if none does.
static bool free_a_term(const Search *search, GuidedFit *fit, double *miss) {
    const GuidedFit before = *fit;
    bool freed = false;
    for (size_t term = 0; term < search->folds[0].terms; term++) {
        GuidedFit trial = before;
        trial.is_scaled[term] = false;
        double trial_miss = before.is_scaled[term] ? unseen_miss(search, trial) : INFINITY;
        if (trial_miss < *miss) {
            *fit = trial;
            *miss = trial_miss;
            freed = true;
        }
    }
    return freed;
}

GuidedFit guided_fit(const NormalEquations *folds, size_t fold_count, const double guesses[MAX_TERMS]) {
    Search search = {.folds = folds, .fold_count = fold_count, .guesses = guesses};
    for (size_t i = 0; i < fold_count; i++)
        search.without[i] = basis_without(&search, i);
    const Basis all = basis_without(&search, fold_count);
    GuidedFit fit = {0};
    for (size_t term = 0; term < folds[0].terms; term++)
        fit.is_scaled[term] = guesses[term] > 0;
    GuidedFit best = fit;
    // Several terms may be worth freeing together although the first alone is not.
    double miss = unseen_miss(&search, fit), goal = miss;
    while (free_a_term(&search, &fit, &miss)) {
        goal *= 1 - least_gain(all.equations.samples);
        if (miss < goal) {
            best = fit;
            goal = miss;
        }
    }
    solve(&search, &all, &best);
    return best;
}
