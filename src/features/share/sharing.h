// Lets configurations that would do the same marking or the same drawing in a frame do it once. The host finds the
// *peers*, whose settings and maps agree. The device finds those among them whose caches agree too, and lets one lead.
#pragma once

#include "vsm/feature.h"

Feature *sharing_feature_create(void);
