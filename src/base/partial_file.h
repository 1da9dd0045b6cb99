// The name under which an output grows. It is PATH.partial, or PATH.partial.2 and so on while others are writing the
// same output. A writer holds a lock on its file, so one without a lock is known to be left over.
#pragma once

#include <stdbool.h>

// A new, locked file under the first free name, or -1 with errno set. The lock lasts until the last copy of the
// descriptor is closed: rename or remove the file before that. The caller frees the name in either case.
int partial_create(const char *path, char **partial_path);
// Whether the name still leads to the open file. Where machines do not see each other's locks, it may not.
bool partial_is_at(int descriptor, const char *partial_path);
// Removes the partial files of `path` that nobody is writing, except those that `spare` is true of.
void partial_remove_left_over(const char *path, bool (*spare)(const char *partial_path));
