// What the search for trade-offs can change. A move is an object of settings, and the moves of one knob exclude each
// other.
#pragma once

#include "run/tune/search.h"

// Each round has the same knobs in the same order, though with other moves.
typedef struct {
    cJSON *moves;      // an array
    bool stands_alone; // its moves change other knobs too, so their effects do not add up
} Knob;

typedef struct {
    Search *search;
    Playback *playback; // the first trace, for its own settings
    SettingGrid caching, policies;
} Knobs;

// Also finds the search's unread settings. Close them whether or not this fails.
bool knobs_open(Knobs *knobs, Search *search, Error *error);
void knobs_close(Knobs *knobs);

// How far moves go. Only the first has the tiers, since the biases that it finds would override a tier's.
typedef enum { STRIDE_FIRST, STRIDE_LONG, STRIDE_SHORT } Stride;

// An stb_ds array of knobs with the moves away from a measured trial.
Knob *knobs_around(const Knobs *knobs, const Trial *center, Stride stride);
void knob_array_free(Knob *knobs);

void move_apply(const cJSON *move, cJSON *settings);
