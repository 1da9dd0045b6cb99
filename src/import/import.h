// Turns a glTF file into a trace: one `scene` event, and whatever the file lacks to be replayed.
#pragma once

#include "import/made_path.h"
#include "trace/field_rules.h"

#include <stdio.h>

// Zeroed but for `path_file.space`, these give the defaults. Text is borrowed.
typedef struct {
    double scale;
    double fps;
    double duration; // seconds
    uint64_t frames; // cuts the trace short or draws it out, without changing a path's pace
    uint32_t resolution[2];
    // At most one source of the camera: a node's name or its index among the cameras, a file, or a made path.
    const char *camera;
    PathFileOptions path_file;
    bool has_made_path;
    MadePathKind made_path;
    double fov;            // horizontal degrees
    const char *animation; // a name, an index, "all" or "none"
    bool has_sun;
    Vec3 sun;
    double light_range; // for lights that have none
    FieldRules rules[TARGET_COUNT];
} ImportOptions;

typedef struct {
    const char *topic;
    char *text;
} ImportNote;

// What was found, chosen and assumed.
typedef struct {
    ImportNote *notes; // stb_ds
    uint64_t frames, instances, triangles, lights;
    MaterialCounts materials;
} ImportReport;

typedef struct {
    FILE *stream;
    bool compressed;
    const char *model_reference; // the model's path as the trace is to name it
} ImportTarget;

// Writes nothing until the model and the options are found good. Free the report whether or not this fails.
bool import_model(const char *model, const ImportOptions *options, const ImportTarget *target, ImportReport *report,
                  Error *error);
void import_report_free(ImportReport *report);
