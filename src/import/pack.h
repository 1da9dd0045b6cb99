// Gathers the files that a trace needs beside it, so that its folder can move.
#pragma once

#include "base/output_file.h"

typedef struct {
    char *key;   // the model's real path
    char *value; // its copy, relative to the trace
} PackedModel;

// Start with {.trace_path}: the trace that is being written.
typedef struct {
    const char *trace_path;
    PackedModel *models;
    char **copies; // stb_ds: every file, relative to the trace
} Pack;

// Copies a glTF file with its buffers and images, once. Returns how the trace is to name it, or NULL.
const char *pack_model(Pack *pack, const char *model, Error *error);
// Writes the trace at `source` again, the same but for its paths, and packs the models that it names.
bool pack_trace(Pack *pack, const char *source, OutputFile *output, bool compressed, Error *error);
void pack_free(Pack *pack);

// The way to an existing file from the folder of `referrer`, which must exist too. The caller frees the result.
char *path_relative_to(const char *referrer, const char *file, Error *error);
