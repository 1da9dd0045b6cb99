// Collects assignments from every source, in any order, and works out which win.
// A replay copies the command line's layers, assigns the trace's settings as they arrive, and resolves again.
#pragma once

#include "settings/tiers.h"

// Lowest priority first; within a layer the later assignment wins. As in the engine, a tier's values stand at
// LAYER_QUALITY whichever layer chose the tier, so they never beat a project's pinned value. Only a tier that the
// trace chose stays in the trace's layer.
typedef enum {
    LAYER_TRACE,
    LAYER_INI_PLAYER, // the tier in a GameUserSettings file
    LAYER_QUALITY,
    LAYER_INI_TIER, // this plus N holds [ShadowQuality@N], which counts only under tier N
    LAYER_INI_PROJECT = LAYER_INI_TIER + TIER_COUNT,
    LAYER_INI_DEVICE_PROFILE,
    LAYER_INI_SYSTEM,
    LAYER_INI_CONSOLE,
    LAYER_SET,
    LAYER_VARY, // a sweep's or a search's values
    LAYER_COUNT
} SettingLayer;

typedef struct {
    char *name; // in full
    char *value;
    char *source; // file:line, or an option
} Assignment;

// Zeroed, it gives the defaults.
typedef struct {
    Assignment *assignments[LAYER_COUNT];
} SettingLayers;

SettingLayers setting_layers_copy(const SettingLayers *layers);
void setting_layers_free(SettingLayers *layers);

// A bad value is an error that starts with `source`. An unknown name is one too, except in LAYER_TRACE: there it is
// one warning, or nothing if the name belongs to another part of the engine.
bool setting_layers_assign(SettingLayers *layers, SettingLayer layer, const char *name, const char *value,
                           const char *source, Error *error);
// The same for "NAME=VALUE".
bool setting_layers_assign_pair(SettingLayers *layers, SettingLayer layer, const char *pair, const char *source,
                                Error *error);

bool setting_layers_resolve(const SettingLayers *layers, Settings *settings, Error *error);

// Everything that applies, tiers spelt out, lowest priority first: an stb_ds array for assignments_free().
Assignment *setting_layers_flatten(const SettingLayers *layers);
void assignments_free(Assignment *assignments);
