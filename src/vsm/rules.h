// The settings, as shaders read them.
#pragma once

#include "common/uniforms.h"
#include "settings/settings.h"

Rules rules_of(const Settings *settings, bool has_nanite);
