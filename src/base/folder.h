// Finding the files in a folder, and bounding its size.
#pragma once

#include "base/error.h"

#include <stdint.h>

bool path_is_folder(const char *path);
// The caller frees the result.
char *path_join(const char *folder, const char *name);
// The path of the subfolder that has this name in any case, or NULL. The caller frees it.
char *folder_find(const char *parent, const char *name);
// The regular files down to `depth` levels, without hidden ones, as sorted paths relative to the folder.
// Release the stb_ds array with texts_free().
bool folder_list(const char *folder, int depth, char ***names, Error *error);
// Deletes the least recently modified of the files that have `part` in their names, until those left hold at most
// `limit` bytes. Other processes may be doing the same, so failures are passed over.
void folder_trim(const char *folder, const char *part, uint64_t limit);
