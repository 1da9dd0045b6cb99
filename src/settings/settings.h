// The settings table, and one set of values.
#pragma once

#include "base/error.h"
#include "base/json_writer.h"

#include <stddef.h>
#include <stdint.h>

#define SETTING_PREFIX "r.Shadow.Virtual."

typedef enum {
#define SETTING(id, name, type, minimum, maximum, initial, cache, help) SETTING_##id,
#include "settings/settings.def"
#undef SETTING
    SETTING_COUNT
} SettingId;

typedef enum { SETTING_TYPE_INTEGER, SETTING_TYPE_REAL, SETTING_TYPE_TEXT } SettingType;

typedef struct {
    const char *name, *initial, *help;
    double minimum, maximum;
    SettingType type;
    bool resets_cache;
} SettingInfo;

extern const SettingInfo setting_table[SETTING_COUNT];

enum { MAX_SETTING_TEXT = 1024, MAX_PARAMETER_NAME = 48, MAX_POLICY_PARAMETERS = 16, TEXT_SETTING_COUNT = 4 };

typedef struct {
    char name[MAX_PARAMETER_NAME]; // the NAME of sim.Policy.NAME as it was typed: compare it ignoring case
    double value;
} PolicyParameter;

// The text settings are the policies, and each has free-form parameters.
typedef struct {
    char text[MAX_SETTING_TEXT];
    PolicyParameter parameters[MAX_POLICY_PARAMETERS];
    size_t parameter_count;
} PolicySetting;

// Plain data: copy it freely.
typedef struct {
    double numbers[SETTING_COUNT];
    PolicySetting policies[TEXT_SETTING_COUNT];
} Settings;

static inline int32_t settings_int(const Settings *settings, SettingId id) {
    return (int32_t)settings->numbers[id];
}

static inline double settings_real(const Settings *settings, SettingId id) {
    return settings->numbers[id];
}

// These three take a policy's setting, such as SETTING_SIM_POLICY.
const char *settings_text(const Settings *settings, SettingId id);
const PolicyParameter *settings_parameters(const Settings *settings, SettingId id, size_t *count);
double settings_parameter(const Settings *settings, SettingId id, const char *name, double fallback);

// Whether a policy's text names a file to compile or load, rather than a shipped policy.
bool setting_text_is_file(const char *text);

// Each of these turns virtual shadow maps off when it is 0.
enum { SHADOW_SWITCH_COUNT = 2 };
extern const SettingId shadow_switches[SHADOW_SWITCH_COUNT];
bool settings_shadows_on(const Settings *settings);

// Also takes what config files hold: truth words, and floats with C's suffix.
bool setting_parse_number(const char *value, double *number);

Settings settings_defaults(void);
// Checks and stores one value. A tier's own values come through settings/layers.h, not through this.
bool settings_assign(Settings *settings, const char *name, const char *value, Error *error);
// Whether the values agree with each other.
bool settings_check(const Settings *settings, Error *error);
// Whether going from one to the other empties the cache.
bool settings_reset_cache(const Settings *before, const Settings *after);

// Every setting and then every policy parameter, for listing.
typedef struct {
    char name[128];
    const char *text; // NULL for a number
    double number;
} SettingEntry;

// False past the last.
bool settings_entry(const Settings *settings, size_t index, SettingEntry *entry);
void setting_entry_write_json(const SettingEntry *entry, JsonWriter *json, const char *key);
// An object from full name to value.
void settings_write_json(const Settings *settings, JsonWriter *json, const char *key);
