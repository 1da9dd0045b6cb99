// Makes what-ifs from the options that a glTF file would be imported with.
#pragma once

#include "import/import.h"
#include "import/what_ifs.h"
#include "scene/playback.h"

// Fills in `trace->what_ifs`, and takes the rules out of `options`. A trace that has to be read for this is first
// copied if it comes through a pipe.
bool what_ifs_prepare(PlaybackOptions *trace, ImportOptions *options, Error *error);
// After the last replay: warns of those that had no effect, and frees them. Takes NULL too.
void what_ifs_finish(WhatIfs *what_ifs, const char *trace);
