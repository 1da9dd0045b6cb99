// What a run's figures hold for. Every summary states it, because demand changes several times over with either part.
#pragma once

#include "settings/settings.h"

#include <cjson/cJSON.h>

// Zeroed, it is unknown.
typedef struct {
    const char *tier;              // one of tier_names; NULL for none
    uint32_t render_resolution[2]; // after r.ScreenPercentage
} RunSetup;

RunSetup run_setup_of(const Settings *settings, const uint32_t resolution[2]);
// As a stats header's settings and resolution give it.
RunSetup run_setup_of_header(const cJSON *header);

// These write `tier` and `render_resolution` into an open object, and read them from one that has them.
void run_setup_write_members(RunSetup setup, JsonWriter *json);
void run_setup_read_members(RunSetup *setup, const cJSON *record);

typedef struct {
    char text[80];
} SetupText;

// "quality tier epic, rendered at 1920x1080".
SetupText run_setup_text(RunSetup setup);
