// The part of a report that plots runs, over each other if there are several.
#pragma once

#include "report/inputs.h"
#include "report/page.h"
#include "report/timeline.h"

typedef struct {
    Timeline *timelines;
    size_t count;
} RunsSection;

// A timeline for each stats file. Without any there is an empty one, for trace_replay_write() to fill. Free the section
// whether or not this fails.
bool runs_section_read(RunsSection *runs, const ReportInputs *inputs, Selection selection, const CostModel *model,
                       Error *error);
// Writes the runs with their notes. A capture, unless it is NULL, joins them, lined up with the first.
bool runs_section_write(RunsSection *runs, const char *capture, Page *page, Error *error);
void runs_section_free(RunsSection *runs);
