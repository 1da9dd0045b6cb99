// Why a run may differ from the baseline: the notes of `diff`, for runs that are already in memory.
#pragma once

#include "report/timeline.h"

// As the member `notes` of an open object: a list of texts for each run after the first.
void notes_write_json(const Timeline *timelines, size_t count, JsonWriter *json);
