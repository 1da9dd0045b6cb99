// Turns a frame's requests, as read back from the device, into records that name their light and have lasting ids.
#pragma once

#include "stats/result.h"
#include "vsm/map_set.h"

typedef enum {
    LOG_NOTHING,
    LOG_REQUESTS,    // which pages each frame asks for; this needs no pool
    LOG_PAGE_STATES, // and what became of each
} PageLogging;

// One of the two, by the kind of logging.
typedef struct {
    const RequestedPage *pages; // with LOG_REQUESTS
    const Request *served;      // with LOG_PAGE_STATES
} LoggedRequests;

// What a Map was in its frame, which the scene has left by the time the frame's results arrive.
typedef struct {
    char *light; // its id; owned
    uint32_t part;
    int32_t sun_level; // 0 for a local light
    ivec2 window;
    uint64_t generation;
    bool in_view;
} MapLabel;

typedef struct LoggedMap LoggedMap;

// Zeroed, it is empty.
typedef struct {
    LoggedMap *maps; // stb_ds hash map, by generation
    uint64_t last_id, frames;
    // stb_ds arrays that the latest FrameResult points into.
    PageRecord *records;
    uint64_t *dropped, *held;
} PageLog;

// Replaces an stb_ds array; with a NULL list, frees it.
void map_labels_set(MapLabel **labels, const MapList *list, const Scene *scene);

// Takes every frame in order, and fills in the result's pages. They last until the next call, and need `labels`.
void page_log_add(PageLog *log, const MapLabel *labels, LoggedRequests requests, size_t count, FrameResult *result);
void page_log_free(PageLog *log);
