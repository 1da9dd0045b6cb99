// Decides by how many frames a capture is late. Counters drift slowly, so only their steps tell one lag from the next.
#pragma once

#include "analysis/moments.h"

enum { MAX_LAG = 8, NO_LAG = -1 };

// What the run and the capture did from frame to frame, under one lag. Start with {0}.
typedef struct {
    Moments steps;
    double products, squared_products; // of the steps
    int fitted;                        // weights by which the run's side was made to resemble the capture's
} LagTrial;

void lag_trial_add(LagTrial *trial, double run_step, double capture_step);
// NO_LAG unless one stands out from chance, and from 0.
int lag_choose(const LagTrial trials[MAX_LAG + 1]);
