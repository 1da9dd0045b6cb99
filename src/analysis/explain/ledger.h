// What each instance or group has cost, by name.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// What an instance did to a page. The first four are the cause `scene_update`.
typedef enum {
    REASON_EDITED, // added, removed, or given another mesh or flag
    REASON_MOVED,
    REASON_RESENT,
    REASON_ALWAYS,
    REASON_LAYER_CHANGE,
    REASON_LOD_DELTA,
    REASON_DEFORMATION,
    REASON_WIND,
    REASON_COUNT
} Reason;

extern const char *const reason_names[REASON_COUNT];

// Band N holds distances from the nearest camera of over band_metres(N); band 0 the rest.
enum { BAND_COUNT = 8 };

static inline double band_metres(int band) {
    return band ? 2.5 * (1 << band) : 0;
}

typedef struct {
    const char *id;
    const char *group;        // an instance's latest
    uint64_t pages;           // redraws that it asked for, alone or with others
    uint64_t exclusive_pages; // those that nothing else asked for, a receiver mask aside
    uint64_t masked_pages;    // those of `pages` that a receiver mask redraws in any case
    uint64_t reasons[REASON_COUNT];
    uint64_t masked_reasons[REASON_COUNT];
    uint64_t wind_bands[BAND_COUNT]; // its wind's pages, by the nearest instance that swayed in each
    uint64_t triangles, non_nanite_triangles, large_jobs;
    uint64_t resends; // of an unchanged transform
    // The page being counted, so that a group's members count it once.
    uint64_t page_serial;
    uint32_t page_reasons, page_band;
} Account;

typedef struct {
    char *key;
    uint32_t value; // 1 + the index of its account, or 0 while it has cost nothing
} LedgerName;

// Zeroed, it is empty. The arrays are stb_ds's.
typedef struct {
    LedgerName *names;
    Account *accounts;
    bool uncached; // pages were drawn with caching off, when none has a culprit: large jobs then outrank triangles
} Ledger;

// A lasting number for the id.
uint32_t ledger_name(Ledger *ledger, const char *id);
// Valid until the next call.
Account *ledger_account(Ledger *ledger, uint32_t name);
void ledger_free(Ledger *ledger);

typedef enum { RANK_PAGES, RANK_TRIANGLES, RANK_LARGE_JOBS, RANK_RESENDS } Ranking;

uint64_t account_measure(const Account *account, Ranking ranking);
// An stb_ds array, costliest first. RANK_PAGES has every account, and the others those with some of their measure.
const Account **ledger_rank(const Ledger *ledger, Ranking ranking);
// The reason with the most pages, or REASON_COUNT.
Reason account_main_reason(const Account *account);
