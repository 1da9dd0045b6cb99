// Streams text into an OutputFile, compressing and writing on a thread of its own. Whatever was added a moment ago
// is on its way to the disk and can be read, even if the process is killed.
#pragma once

#include "base/output_file.h"

typedef struct LineWriter LineWriter;

// The file must stay open, and otherwise untouched, until line_writer_finish().
LineWriter *line_writer_start(OutputFile *file, bool compress, Error *error);
// Fails once an earlier write has.
bool line_writer_add(LineWriter *writer, const char *lines, size_t length, Error *error);
// Writes the rest and frees the writer.
bool line_writer_finish(LineWriter *writer, Error *error);
