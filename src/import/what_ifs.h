// What-ifs: changes that a replay makes to a trace as it reads it, from --instances, --lights, --sun and a camera path.
// scene/edits.c applies them. A glTF file's are written into its trace by the import instead.
#pragma once

#include "import/camera_path.h"
#include "trace/field_rules.h"

// Replays note here what their patterns matched, so only one at a time may use it.
typedef struct WhatIfs {
    FieldRules rules[TARGET_COUNT];
    bool has_sun;
    Vec3 sun;        // the way it shines, at any length but 0
    CameraPath path; // for view 0; without poses, the trace's camera stays
    double fov;      // horizontal degrees, or 0
    char *options;   // as a command line would give them, or NULL
    bool borrows;    // the path and the options are another's
    bool was_played;
} WhatIfs;

WhatIfs *what_ifs_create(void);
// For trying more on top of `base`, which may be NULL and must outlive the result. For instance:
//     WhatIfs *trial = what_ifs_copy(plan.playback.what_ifs);
//     field_rules_add(&trial->rules[TARGET_LIGHTS], "torches", "cast_shadow=false", error);
//     plan.playback.what_ifs = trial;
WhatIfs *what_ifs_copy(const WhatIfs *base);
// These three take NULL too.
void what_ifs_free(WhatIfs *what_ifs);
bool what_ifs_change_anything(const WhatIfs *what_ifs);
// Mixes in all that they change, files' contents included. If that is nothing, it returns `seed`.
uint64_t what_ifs_hash(const WhatIfs *what_ifs, uint64_t seed);
