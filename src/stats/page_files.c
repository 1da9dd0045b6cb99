#include "stats/page_files.h"

#include "base/text.h"

#include <inttypes.h>

static const char *const state_names[] = {[PAGE_STATE_CACHED] = "cached",
                                          [PAGE_STATE_DYNAMIC_INVALIDATED] = "dynamic_invalidated",
                                          [PAGE_STATE_STATIC_INVALIDATED] = "static_invalidated",
                                          [PAGE_STATE_NEW] = "new",
                                          [PAGE_STATE_OVERFLOW] = "overflow"};

void requests_write_heading(FILE *stream) {
    fputs("frame,page\n", stream);
}

void requests_write(FILE *stream, const FrameResult *frame) {
    for (size_t i = 0; i < frame->page_count; i++)
        fprintf(stream, "%" PRId64 ",%" PRIu64 "\n", frame->stats.frame, frame->pages[i].id);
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
