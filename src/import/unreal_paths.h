// Camera paths that Unreal writes without a plug-in. Free the path whether or not these fail.
#pragma once

#include "base/csv.h"
#include "import/camera_path.h"

// A pose for each row of a capture of the CSV profiler.
bool capture_path_read(CameraPath *path, CsvSource source, const PathFileOptions *options, Error *error);

// Whether any line of the file, which may be a whole log, has a BugItGo command.
bool bugit_recognize(CsvSource source);
bool bugit_path_read(CameraPath *path, CsvSource source, const PathFileOptions *options, Error *error);
