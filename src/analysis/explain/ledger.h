// What each instance, group or light has cost, by name.
#pragma once

#include "analysis/explain/rounding.h"
#include "base/maths.h"
#include "common/attribution.h"

// What an instance did to a page. Where several apply, its cost goes to the first.
typedef enum {
    REASON_EDITED, // added, removed, come into range, or given another mesh or flag
    REASON_MOVED,
    REASON_ALWAYS,
    REASON_DEFORMATION,
    REASON_WIND,
    REASON_RESENT,
    REASON_LAYER_CHANGE,
    REASON_LOD_DELTA,
    REASON_COUNT,
    REASON_DRAWN = REASON_COUNT, // nothing: it was drawn into a page that is redrawn for another cause
} Reason;

extern const char *const reason_names[REASON_COUNT + 1];

// Causes count from the first counter of that group. Cost has two more: the HZBs of pages that were not redrawn, and
// projection.
#define FIRST_CAUSE COUNTER_CAUSES_CACHE_OFF
enum { CAUSE_CACHED = CAUSE_COUNT, CAUSE_PROJECTION, COST_CAUSE_COUNT };

const char *cause_name(size_t cause);
// Of work on a dynamic layer, or on an invalidated one. What has come to rest is redrawn only by a receiver mask.
size_t cause_of_reason(Reason reason);

// Band N holds distances from the nearest camera of over band_metres(N); band 0 the rest.
enum { BAND_COUNT = 8 };

static inline double band_metres(int band) {
    return band ? 2.5 * (1 << band) : 0;
}

typedef struct {
    uint64_t requested, hits, redrawn;
    Amount amount;
} LevelAccount;

// What only a light, or a group of lights, has.
typedef struct {
    bool is_sun;
    double range, lod_bias;
    uint64_t requested;
    uint64_t causes[CAUSE_COUNT];                 // pages
    uint64_t cause_picoseconds[COST_CAUSE_COUNT]; // by each page's cause
    uint64_t overflow_demand, overflow;           // its requests in the frames that overflowed, and those unserved
    LevelAccount *levels;                         // stb_ds array, by clipmap level or mip
} LightFigures;

// Costs are in picoseconds, except for the amount's own.
typedef struct {
    const char *id;
    const char *group; // an instance's or a light's latest
    bool regrouped;    // it has paid under another
    bool ownerless;    // it stands for the cost that is nobody's
    Amount amount;
    uint64_t reason_costs[REASON_COUNT + 1];
    uint64_t band_costs[BAND_COUNT];     // of drawing it, by its distance
    uint64_t wind_costs[BAND_COUNT];     // of its wind, by its origin's distance
    uint64_t triangle_cost, masked_cost; // of drawing it, whoever pays
    double wind_reach;                   // metres: the farthest that the wind of anything drawn blows
    double width;                        // metres: the longest side of any box that was drawn

    uint64_t pages;           // redraws that it asked for, alone or with others; all of a light's
    uint64_t exclusive_pages; // those that nothing else asked for, a receiver mask aside
    uint64_t masked_pages;    // those of `pages` that a receiver mask redraws in any case
    uint64_t reasons[REASON_COUNT];
    uint64_t triangles, non_nanite_triangles, non_nanite_draws, large_jobs;
    uint64_t moves, resends; // frames with a new transform, and with an unchanged one
    // The page being counted, so that a group's members count it once.
    uint64_t page_serial;
    uint32_t page_reasons;
    LightFigures *light; // owned; in ledgers of lights
} Account;

typedef struct {
    char *key;
    uint32_t value;    // 1 + the index of its account, or 0 while it has cost nothing
    const char *group; // as in Account
} LedgerName;

// Zeroed, it is empty. The arrays are stb_ds's.
typedef struct {
    LedgerName *names;
    Account *accounts;
    uint32_t ownerless[2]; // as LedgerName.value
    bool of_lights;
} Ledger;

typedef enum { OWNERLESS_UPKEEP, OWNERLESS_PROJECTION } Ownerless;

// A lasting number for the id.
uint32_t ledger_name(Ledger *ledger, const char *id);
// Both are valid until the ledger gets another account.
Account *ledger_account(Ledger *ledger, uint32_t name);
Account *ledger_ownerless(Ledger *ledger, Ownerless kind);
// Makes the accounts' costs add up to `total`.
void ledger_round(Ledger *ledger, uint64_t total);
void ledger_free(Ledger *ledger);

typedef enum { RANK_COST, RANK_TRIANGLES, RANK_LARGE_JOBS, RANK_RESENDS, RANK_OVERFLOW_DEMAND } Ranking;

uint64_t account_measure(const Account *account, Ranking ranking);
// An stb_ds array, costliest first and the ownerless last. RANK_COST has every account, and the others those with some
// of their measure.
const Account **ledger_rank(const Ledger *ledger, Ranking ranking);
// The name of the reason with the most cost, or for a light of the cause. Empty without any cost.
const char *account_main_reason(const Account *account);
