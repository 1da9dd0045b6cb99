// The kinds of finding for which groups or lights are to blame: what each costs, and what cures it.
#pragma once

#include "analysis/explain/adviser.h"

// One finding in the making.
typedef struct {
    Adviser *adviser;
    const struct Kind *kind;
    const Ledger *members, *groups;
    const Account **suspects; // stb_ds array, costliest first
    uint64_t cost;
    Advice *advice;
} Case;

typedef struct Kind {
    const char *name;
    const char *source; // the headline's words before the suspects
    uint64_t (*cost)(const struct Kind *kind, const Account *account);
    void (*add_cures)(const Case *found);
    Reason reason;
    bool of_lights;
    bool is_whole_light; // its cost is all that a light costs, whatever the cause
    bool by_instance;    // its suspects are instances, and all make one finding however little they cost
} Kind;

// Up to one without a name.
extern const Kind suspect_kinds[];

// It needs no kind.
void cure_large_jobs(const Case *found);
