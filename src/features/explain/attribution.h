// Records which instance invalidated which page, and what each draw and page cost. Results get their Evidence.
// It needs the pipeline to log page states.
#pragma once

#include "vsm/feature.h"

Feature *attribution_feature_create(Gpu *gpu);
