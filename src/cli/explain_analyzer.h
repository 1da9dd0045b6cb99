// The trace analyzer's part of `explain`: levels, histograms and the map.
#pragma once

#include "cli/explain_page.h"

void analyzer_print(const View *view);
