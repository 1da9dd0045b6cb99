#include "vsm/page_log.h"

#include "base/memory.h"

#include <string.h>

typedef struct {
    int32_t mip, x, y;
} Address;

typedef struct {
    Address key;
    uint32_t next; // a guess: the index of the page that was requested after it, the last time
    uint64_t value;
} PageId;

struct LoggedMap {
    uint64_t key; // its generation
    uint64_t seen_frame;
    ivec2 window;
    PageId *pages;   // stb_ds hash map
    uint32_t latest; // the index of the page that was requested last, unless pages were dropped since
};

void map_labels_set(MapLabel **labels, const MapList *list, const Scene *scene) {
    for (size_t i = 0; i < arrlenu(*labels); i++)
        free((*labels)[i].light);
    arrfree(*labels);
    for (size_t i = 0; list && i < arrlenu(list->maps); i++) {
        MapOwner owner = list->owners[i];
        MapLabel label = {copy_text(scene->lights[owner.light].id),
                          owner.part,
                          list->maps[i].sun_level,
                          list->maps[i].window,
                          owner.generation,
                          (list->maps[i].flags & MAP_IN_VIEW) != 0};
        arrput(*labels, label);
    }
}

static void drop_outside(PageLog *log, LoggedMap *map, bool all) {
    for (size_t i = hmlenu(map->pages); i-- > 0;) {
        PageId page = map->pages[i];
        if (!all && (uint32_t)(page.key.x - map->window.x) < MAP_PAGES &&
            (uint32_t)(page.key.y - map->window.y) < MAP_PAGES)
            continue;
        arrput(log->dropped, page.value);
        (void)hmdel(map->pages, page.key);
    }
}

static void follow_maps(PageLog *log, const MapLabel *labels) {
    log->frames++;
    for (size_t i = 0; i < arrlenu(labels); i++) {
        if (hmgeti(log->maps, labels[i].generation) < 0)
            hmputs(log->maps, ((LoggedMap){.key = labels[i].generation}));
        LoggedMap *map = hmgetp(log->maps, labels[i].generation);
        bool panned = map->window.x != labels[i].window.x || map->window.y != labels[i].window.y;
        map->window = labels[i].window;
        map->seen_frame = log->frames;
        if (panned)
            drop_outside(log, map, false);
        for (size_t page = 0; !labels[i].in_view && page < hmlenu(map->pages); page++)
            arrput(log->held, map->pages[page].value);
    }
    for (size_t i = hmlenu(log->maps); i-- > 0;) {
        LoggedMap gone = log->maps[i];
        if (gone.seen_frame == log->frames)
            continue;
        drop_outside(log, &gone, true);
        hmfree(gone.pages);
        (void)hmdel(log->maps, gone.key);
    }
}

// A frame mostly requests what the one before did, in the same order, and trying that first spares most hashing.
static uint64_t id_of(PageLog *log, LoggedMap *map, Address address) {
    size_t count = hmlenu(map->pages);
    uint32_t index = map->latest < count ? map->pages[map->latest].next : NONE;
    if (index >= count || memcmp(&map->pages[index].key, &address, sizeof address) != 0) {
        ptrdiff_t known = hmgeti(map->pages, address);
        if (known < 0) {
            PageId page = {address, .value = ++log->last_id};
            hmputs(map->pages, page);
        }
        index = (uint32_t)(known < 0 ? count : (size_t)known);
        if (map->latest < count)
            map->pages[map->latest].next = index;
    }
    map->latest = index;
    return map->pages[index].value;
}

static PageState state_of(const Request *request) {
    return request->slot == NONE                     ? PAGE_STATE_OVERFLOW
           : request->flags & REQUEST_NEW            ? PAGE_STATE_NEW
           : request->flags & REQUEST_REDRAW_STATIC  ? PAGE_STATE_STATIC_INVALIDATED
           : request->flags & REQUEST_REDRAW_DYNAMIC ? PAGE_STATE_DYNAMIC_INVALIDATED
                                                     : PAGE_STATE_CACHED;
}

void page_log_add(PageLog *log, const MapLabel *labels, LoggedRequests requests, size_t count, FrameResult *result) {
    arrclear(log->dropped);
    arrclear(log->held);
    arrsetlen(log->records, count);
    follow_maps(log, labels);
    LoggedMap *map = NULL;
    for (size_t i = 0; i < count; i++) {
        const Request *request = requests.served ? &requests.served[i]
                                                 : &(Request){requests.pages[i].mip_view, requests.pages[i].page,
                                                              requests.pages[i].flags, .slot = NONE};
        const MapLabel *label = &labels[request->mip_view / MAP_MIPS];
        if (!map || map->key != label->generation)
            map = hmgetp(log->maps, label->generation);
        Address address = {(int32_t)(request->mip_view % MAP_MIPS), label->window.x + (int32_t)(request->page & 255),
                           label->window.y + (int32_t)(request->page >> 8)};
        bool redrawn = request->slot != NONE && request->cause != NONE;
        log->records[i] = (PageRecord){.id = id_of(log, map, address),
                                       .light = label->light,
                                       .part = label->part,
                                       .level = label->sun_level + address.mip,
                                       .x = address.x,
                                       .y = address.y,
                                       .slot = request->slot,
                                       .state = state_of(request),
                                       .cause = redrawn ? (CounterId)request->cause : COUNTER_COUNT,
                                       .by_coarse = request->flags & REQUEST_COARSE,
                                       .by_pixels = request->flags & REQUEST_PIXEL,
                                       .flags = request->flags};
    }
    result->pages = log->records;
    result->page_count = count;
    result->dropped_ids = log->dropped;
    result->dropped_count = arrlenu(log->dropped);
    result->held_ids = log->held;
    result->held_count = arrlenu(log->held);
}

void page_log_free(PageLog *log) {
    for (size_t i = 0; i < hmlenu(log->maps); i++)
        hmfree(log->maps[i].pages);
    hmfree(log->maps);
    arrfree(log->records);
    arrfree(log->dropped);
    arrfree(log->held);
}
