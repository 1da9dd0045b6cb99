// Output that never damages an input or an earlier result: it grows as PATH.partial and takes its name when whole.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdio.h>

typedef struct {
    FILE *stream;       // failed writes need no checks: output_commit() reports them
    char *path;         // with links followed
    char *partial_path; // NULL for standard output, pipes and devices, which are written directly
} OutputFile;

// Marks a file as an input of this process: no output may replace it under any of its names. Thread-safe.
void output_protect(const char *path);
// Until it is called with NULL, adds each path that is marked to this stb_ds array, once. Release with texts_free().
void output_watch_inputs(char ***paths);

// Fails as output_open() would, and changes nothing: for refusing a path before long work. NULL passes.
bool output_check(const char *path, Error *error);
// The same for all the outputs of a command, of which no two may be one file.
bool output_check_all(const char *const *paths, size_t count, Error *error);
// Removes the partial files that earlier writers of this output left behind, as output_open() does.
void output_remove_left_over(const char *path);

// "-" is standard output. Any number of writers may have one output open: the last to commit wins.
bool output_open(OutputFile *file, const char *path, Error *error);
// Hands the bytes so far to the system, so that they outlive the process.
bool output_flush(OutputFile *file, Error *error);

// Each of these four closes the file, and does nothing to one that is closed or zeroed.
// Gives the file its name. On failure nothing of it is left.
bool output_commit(OutputFile *file, Error *error);
// The same, but an earlier file is not replaced. Then this one stays partial, and `kept_at`, unless NULL, gets its path
// for the caller to free.
bool output_commit_unfinished(OutputFile *file, char **kept_at, Error *error);
void output_discard(OutputFile *file);
// Leaves the partial file on disk, and says where in a warning.
void output_keep_partial(OutputFile *file);

// Opens, writes and commits.
bool output_save(const char *path, const void *bytes, size_t size, Error *error);
