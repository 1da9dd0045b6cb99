// A small trace on which pool sizes, policies and settings all make a difference.
#pragma once

enum { TOUR_FRAMES = 16 };

// The camera cuts between three posts among clutter, under a sun and a spot light. One box moves and then rests, and
// one sways. `events` happen in frame 9, spelt as in stage.h. Returns the path.
const char *tour_trace(const char *events);
