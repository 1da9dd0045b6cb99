// Unreal's capture as one more run of a report.
#pragma once

#include "report/timeline.h"

// Fills a zeroed timeline with what the capture has for the frames of `run`, each counter moved back by its lag.
// Free the timeline whether or not this fails.
bool captured_timeline_read(Timeline *timeline, const char *path, const Timeline *run, Error *error);
