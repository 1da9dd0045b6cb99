// Which files of a project the engine reads, and in what order.
#pragma once

#include "settings/ini_file.h"

#include <stddef.h>

typedef struct {
    char *path;
    char *platform; // the only one that reads it; NULL if all do
    IniFile ini;    // empty until it is read
    bool is_read;
} ConfigFile;

// Each path is a file, a Config folder, or a project folder that has one. Folders are read as one hierarchy, in the
// place of the first. Free the stb_ds array whether or not this succeeds.
bool config_files_find(const char *const *paths, size_t path_count, ConfigFile **files, Error *error);
void config_files_free(ConfigFile *files);

bool config_file_counts_on(const ConfigFile *file, const char *platform);
// Only the first call reads, since the file may be a pipe.
bool config_file_read(ConfigFile *file, Error *error);
