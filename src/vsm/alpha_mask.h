// A material's alpha mask as the rasterizers sample it.
#pragma once

#include "assets/mesh.h"
#include "common/world.h"

// All but `first_word`.
AlphaMask alpha_mask_of(const Material *material);
// As RULE_PLAIN_MASKS asks.
bool alpha_mask_is_plain(const Material *material);
