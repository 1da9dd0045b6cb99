// The settings, as shaders read them.
#pragma once

#include "common/uniforms.h"
#include "settings/settings.h"
#include "vsm/gpu_scene.h"

Rules rules_of(const Settings *settings, const SceneTotals *totals);
