// A full queue halts the device: it writes its step's number to its stream's halt word, and later steps do nothing.
#ifndef COMMON_HALT_H
#define COMMON_HALT_H

#include "common/shared.h"

// `word` is a halt word, which is 0 without a halt. Steps are numbered in order over all frames, and wrap around.
SHARED_FUNCTION bool is_after_halt(uint step, uint word) {
    return word != 0u && (word - step) >> 31 != 0u;
}

#endif
