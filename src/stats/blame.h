// The records that `run --blame` puts before each frame: its cost by group and by light.
#pragma once

#include "stats/writer.h"

#define BLAME_RECORD "blame"
// The rows for cost that is nobody's.
#define UPKEEP_ID "(page upkeep)"
#define PROJECTION_ID "(projection)"

typedef struct {
    const char *id;
    const char *group; // a light's, unless it is a group of its own
    uint64_t cost;
    uint64_t redraws; // of a light's pages, for which neither an instance nor a receiver mask asked
} BlameRow;

typedef enum { BLAME_GROUPS, BLAME_LIGHTS, BLAME_KINDS } BlameKind;

// Call it before stats_writer_add(). The rows are stb_ds arrays; very many take several records.
bool blame_write(StatsWriter *writer, int64_t frame, BlameRow *const rows[BLAME_KINDS], Error *error);

typedef struct {
    char *key; // a group of instances, or of lights
    uint64_t cost, redraws;
} BlameSum;

// Zeroed, it is empty.
typedef struct {
    BlameSum *sums[BLAME_KINDS]; // stb_ds string maps
    bool recorded;
} BlameTotals;

// Takes what stats_reader_blame() gives. A frame that does not count only makes its names known.
bool blame_totals_add(BlameTotals *totals, char *const *records, bool counts, Error *error);
void blame_totals_free(BlameTotals *totals);
