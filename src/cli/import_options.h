// The options that turn a glTF file into a trace, and those among them that change a trace as it is replayed.
#pragma once

#include "cli/command.h"
#include "import/import.h"
#include "scene/playback.h"

extern const Option model_options[];

// Leaves `frames` and `resolution` to the caller. Free the options whether or not this fails.
bool import_options_parse(const Arguments *arguments, ImportOptions *options, Error *error);
void import_options_free(ImportOptions *options);
// Fails as import_for_playback() would for any operand, without reading one.
bool import_options_check(const Arguments *arguments, Error *error);
// The first of these options that was given, or NULL.
const char *import_option_given(const Arguments *arguments);

void import_report_print(const ImportReport *report, FILE *stream);

// If `playback->path` is a glTF file, imports it into memory, says on standard error what was chosen, and points
// `playback` at the result, which lasts as long as the process. Sets `playback->what_ifs` if any were
// given; the caller frees them whether or not this fails.
bool import_for_playback(const Arguments *arguments, PlaybackOptions *playback, Error *error);
