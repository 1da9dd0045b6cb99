// What a name that someone typed refers to. Case is ignored and SETTING_PREFIX is optional.
#pragma once

#include "settings/settings.h"
#include "settings/unsimulated.h"

typedef enum {
    NAME_UNKNOWN,
    NAME_SETTING,
    NAME_PARAMETER,   // sim.Policy.NAME and the like
    NAME_UNSIMULATED, // real in the engine, but it changes nothing that is simulated
} NameKind;

typedef struct {
    NameKind kind;
    SettingId id;                           // for a parameter, its policy
    const char *parameter;                  // points into the name that was looked up
    char full[128];                         // the same for every spelling, apart from case; empty if unknown
    const UnsimulatedVariable *unsimulated; // NULL for the other kinds
} SettingName;

SettingName setting_name_find(const char *name);
// The full name of the most similar setting or variable, or NULL.
const char *setting_name_nearest(const char *name);
// Whether a name among the engine's thousands is one of ours in full, or seems meant to be.
bool setting_name_concerns_us(const char *name);
// Without SETTING_PREFIX.
const char *setting_name_short(const char *name);
