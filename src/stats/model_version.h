// Which model made a stats file. Under one model a trace and its settings always give the same counters.
#pragma once

#include "settings/settings.h"

#include <cjson/cJSON.h>

// Rises with each release that moves or adds a counter.
enum { MODEL_VERSION = 2 };

// Release 0.1.0 has the first model, and its headers name none.
static inline int model_version_of(const cJSON *header) {
    const cJSON *stated = cJSON_GetObjectItemCaseSensitive(header, "model");
    return cJSON_IsNumber(stated) ? stated->valueint : 1;
}

// The default of a numeric setting under that model.
double model_default(int model, SettingId id);
