// Decides who pays for a frame's work; docs/explain.md states the rules. Sums are whole picoseconds, so that the order
// of the device's records does not show.
#pragma once

#include "analysis/explain/explanation.h"

typedef struct {
    Explanation *explanation;
    const Scene *scene;
    const FrameResult *frame;
    uint64_t hzb_share;     // of the frame's HZBs, for each page that may have needed one
    double passed_per_test; // what the masked texels that passed add to the cost of each alpha test
    uint64_t projection;
} Billing;

Billing billing_begin(Explanation *explanation, const Scene *scene, const FrameResult *frame);
// Takes the frame's page of this index, with the stb_ds arrays of those who invalidated it and of its last occupants.
void bill_page(const Billing *billing, size_t index, const Culprit *culprits, const Culprit *occupants);
void bill_draws(const Billing *billing);
void bill_projection(const Billing *billing);
