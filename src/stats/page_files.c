#include "stats/page_files.h"

#include "base/memory.h"
#include "base/text.h"
#include "stats/evidence.h"

#include <inttypes.h>

static const char *const state_names[] = {[PAGE_STATE_CACHED] = "cached",
                                          [PAGE_STATE_DYNAMIC_INVALIDATED] = "dynamic_invalidated",
                                          [PAGE_STATE_STATIC_INVALIDATED] = "static_invalidated",
                                          [PAGE_STATE_NEW] = "new",
                                          [PAGE_STATE_OVERFLOW] = "overflow"};

enum { PAGE_BYTES = sizeof(float[2][PAGE_SIZE][PAGE_SIZE]) };

// What each layer of a physical page took when it was last drawn.
struct SlotCost {
    uint64_t picoseconds[2];
};

// The work.cost of drawing the page anew. One that overflowed was never drawn, so only its upkeep is known.
static uint64_t cost_of_miss(RequestsWriter *writer, const PageRecord *page, const PageWork *work) {
    uint64_t picoseconds = 2 * COST_OF_CLEAR + COST_OF_MERGE + COST_OF_HZB;
    if (page->state != PAGE_STATE_OVERFLOW) {
        while (arrlenu(writer->slots) <= page->slot)
            arrput(writer->slots, (struct SlotCost){0});
        uint64_t *layers = writer->slots[page->slot].picoseconds;
        if (page->state == PAGE_STATE_NEW || page->state == PAGE_STATE_STATIC_INVALIDATED)
            layers[LAYER_STATIC] = work_picoseconds(work->layers[LAYER_STATIC]);
        if (page->state != PAGE_STATE_CACHED)
            layers[LAYER_DYNAMIC] = work_picoseconds(work->layers[LAYER_DYNAMIC]);
        picoseconds += layers[LAYER_STATIC] + layers[LAYER_DYNAMIC];
    }
    return (picoseconds + PICOSECONDS_PER_COST / 2) / PICOSECONDS_PER_COST;
}

void requests_write_heading(const RequestsWriter *writer, FILE *stream) {
    fputs(writer->with_costs ? "frame,page,size,cost\n" : "frame,page\n", stream);
}

void requests_write(RequestsWriter *writer, FILE *stream, const FrameResult *frame) {
    for (size_t i = 0; i < frame->page_count; i++) {
        const PageRecord *page = &frame->pages[i];
        if (writer->with_costs)
            fprintf(stream, "%" PRId64 ",%" PRIu64 ",%d,%" PRIu64 "\n", frame->stats.frame, page->id, PAGE_BYTES,
                    cost_of_miss(writer, page, &frame->evidence->pages[i]));
        else
            fprintf(stream, "%" PRId64 ",%" PRIu64 "\n", frame->stats.frame, page->id);
    }
}

void requests_writer_free(RequestsWriter *writer) {
    arrfree(writer->slots);
}

void pages_write_heading(FILE *stream) {
    fputs("frame,light,level,x,y,state,cause,part,coarse\n", stream);
}

void pages_write(FILE *stream, const FrameResult *frame) {
    for (size_t i = 0; i < frame->page_count; i++) {
        const PageRecord *page = &frame->pages[i];
        fprintf(stream, "%" PRId64 ",", frame->stats.frame);
        text_write(stream, page->light, ESCAPE_CSV);
        fprintf(stream, ",%d,%d,%d,%s,%s,%u,%d\n", page->level, page->x, page->y, state_names[page->state],
                page->cause == COUNTER_COUNT ? "" : counter_table[page->cause].name, page->part, !page->by_pixels);
    }
}
