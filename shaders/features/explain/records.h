// What the passes write down for `explain`. None of it is read by another pass.
#ifndef COMMON_NOTES_H
#define COMMON_NOTES_H

#include "common/shared.h"

#define VARIANT_NOTES 0x10000u
#define NOTE_BEFORE 0x80000000u // with an instance slot: what it held before this frame's changes
#define NOTE_SLOT_SHIFT 12u
#define VISIBLE_CAUSE_SHIFT \
    16u // from here VisibleCluster.result has a bit for the cause of each page that it was drawn into
#define CAUSE_COUNT 14u

// An instance invalidated a physical page. Notes come in any order, and may repeat.
SHARED_STRUCT(Note) {
    uint instance;
    uint page; // slot << NOTE_SLOT_SHIFT | marks
};

// What one Draw sent to the rasterizer.
SHARED_STRUCT(DrawWork) {
    uint instance;
    uint level;
    uint triangles;
    uint large_jobs;
};

SHARED_ARRAY(NoteArray, Note, 8);
SHARED_ARRAY(DrawWorkArray, DrawWork, 16);

SHARED_STRUCT(Noting) {
    DrawWorkArray work;        // parallel to QUEUE_DRAWS
    WordArray cause_triangles; // CAUSE_COUNT sums
};

#endif
