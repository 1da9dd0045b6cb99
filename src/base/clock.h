#pragma once

#include <time.h>

// Seconds since an arbitrary moment; never goes back.
static inline double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

// The time of day, as files are stamped with it.
static inline struct timespec clock_date(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now;
}
