// Finding the files in a folder.
#pragma once

#include "base/error.h"

bool path_is_folder(const char *path);
// The caller frees the result.
char *path_join(const char *folder, const char *name);
// The regular files down to `depth` levels, without hidden ones, as sorted paths relative to the folder.
// Release the stb_ds array with texts_free().
bool folder_list(const char *folder, int depth, char ***names, Error *error);
