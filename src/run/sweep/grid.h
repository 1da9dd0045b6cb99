// The product of lists of values for some settings, and the names that its results are filed under.
#pragma once

#include "settings/layers.h"

#include <cjson/cJSON.h>

enum { MAX_SWEEP_RUNS = 30000 };

typedef struct {
    char *name;    // in full
    cJSON *values; // an array of numbers or texts
} Axis;

// Zeroed, it has one configuration, which varies nothing.
typedef struct {
    Axis *axes; // stb_ds; the last one changes fastest
} SettingGrid;

// Takes NAME=a,b,c.
bool grid_add_axis(SettingGrid *grid, const char *text, Error *error);
void grid_drop_last_axis(SettingGrid *grid);
void grid_free(SettingGrid *grid);
// By its full name, or NULL.
const Axis *grid_axis(const SettingGrid *grid, const char *name);
size_t grid_size(const SettingGrid *grid);
// An object from full name to value. The caller deletes it.
cJSON *grid_configuration(const SettingGrid *grid, size_t index);

// These take such an object.

void configuration_write_json(const cJSON *varied, JsonWriter *json, const char *key);
// "Name=value,Other=value". The caller frees it.
char *configuration_text(const cJSON *varied);
// The same, but safe as a file's name, and still different for different values.
char *configuration_file_name(const cJSON *varied);

// The name of a folder for each trace, no two alike. Release with texts_free().
char **trace_folder_names(const char *const *paths, size_t count);
