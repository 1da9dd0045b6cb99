// Least squares with a guess at how the weights relate. Counters rise and fall together, so a weight for each would fit
// the samples well and other work badly. Here the guessed weights share one scale, and only those go their own way
// that then predict unseen samples clearly better.
#pragma once

#include "analysis/least_squares.h"

enum { MAX_FOLDS = 10 };

typedef struct {
    double weights[MAX_TERMS];
    bool is_scaled[MAX_TERMS]; // its weight is `scale` times its guess
    double scale;
} GuidedFit;

// Each fold in turn serves as the unseen samples. A term whose guess is 0 always has its own weight.
GuidedFit guided_fit(const NormalEquations *folds, size_t fold_count, const double guesses[MAX_TERMS]);
