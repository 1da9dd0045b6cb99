#include "report/runs_section.h"

#include "base/maths.h"
#include "base/memory.h"
#include "report/captured_timeline.h"
#include "report/notes.h"

bool runs_section_read(RunsSection *runs, const ReportInputs *inputs, Selection selection, const CostModel *model,
                       Error *error) {
    runs->count = MAX(arrlenu(inputs->stats), 1);
    runs->timelines = NEW_ARRAY(Timeline, runs->count + 1); // with room for a capture
    for (size_t i = 0; i < runs->count; i++) {
        runs->timelines[i].selection = selection;
        runs->timelines[i].cost_model = *model;
        if (inputs->stats && !timeline_read(&runs->timelines[i], inputs->stats[i], error))
            return false;
    }
    return true;
}

bool runs_section_write(RunsSection *runs, const char *capture, Page *page, Error *error) {
    if (capture && !captured_timeline_read(&runs->timelines[runs->count++], capture, runs->timelines, error))
        return false;
    if (!timelines_share_a_counter(runs->timelines, runs->count, error))
        return false;
    notes_write_json(runs->timelines, runs->count, &page->json);
    json_begin_array(&page->json, "runs");
    for (size_t i = 0; i < runs->count; i++)
        timeline_write_json(&runs->timelines[i], &page->json);
    json_end_array(&page->json);
    return true;
}

void runs_section_free(RunsSection *runs) {
    for (size_t i = 0; i < runs->count; i++)
        timeline_free(&runs->timelines[i]);
    free(runs->timelines);
}
