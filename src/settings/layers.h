// Collects assignments from every source, in any order, and works out which win.
// A replay copies the command line's layers, assigns the trace's settings as they arrive, and resolves again.
#pragma once

#include "settings/tiers.h"

// Lowest priority first; within a layer the later assignment wins. As in the engine, a tier's values stand at
// LAYER_QUALITY whichever layer chose the tier, so they never beat a project's pinned value. Only a tier that the
// trace chose, or that is assumed, stays in that layer. The same goes for sg.ResolutionQuality.
typedef enum {
    LAYER_ASSUMED, // the tier of a project that chooses none
    LAYER_TRACE,
    LAYER_INI_PLAYER, // the choices in a GameUserSettings file
    LAYER_QUALITY,
    LAYER_INI_TIER, // the first of the sections such as [ShadowQuality@N]: see tier_section_layer()
    LAYER_INI_PROJECT = LAYER_INI_TIER + GROUP_COUNT * TIER_COUNT,
    LAYER_INI_SYSTEM,
    LAYER_INI_DEVICE_PROFILE,
    LAYER_INI_CONSOLE,
    LAYER_SET,
    LAYER_VARY, // a sweep's or a search's values
    LAYER_COUNT
} SettingLayer;

// It counts only while the group is at that tier.
static inline SettingLayer tier_section_layer(int group, int tier) {
    return (SettingLayer)(LAYER_INI_TIER + group * TIER_COUNT + tier);
}

typedef struct {
    char *name; // in full
    char *value;
    char *source; // file:line, or an option
} Assignment;

// Zeroed, it gives the defaults.
typedef struct {
    Assignment *assignments[LAYER_COUNT];
    uint32_t output_rows; // the trace's, for the limits on the rendering resolution; while 0 they do not apply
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

// Takes a name in full out of every layer.
void setting_layers_remove(SettingLayers *layers, const char *name);

bool setting_layers_resolve(const SettingLayers *layers, Settings *settings, Error *error);

// Everything that applies, lowest priority first, with tiers and the resolution spelt out: an stb_ds array for
// assignments_free().
Assignment *setting_layers_flatten(const SettingLayers *layers);
void assignments_free(Assignment *assignments);
// The last one of this full name, or NULL.
const Assignment *assignments_winner(const Assignment *assignments, const char *name);

bool assignment_is_zero(const Assignment *assignment);
// With a number if the value reads as one. Otherwise its text points into the assignment.
SettingEntry assignment_entry(const Assignment *assignment);
