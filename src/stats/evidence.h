// Who invalidated which page in one frame, and who drew how much.
#pragma once

#include "features/explain/records.h"

#include <stddef.h>

// Changes of the scene take effect in their own frame, and marks from drawing in the next.
typedef enum { NOTES_OF_CHANGES, NOTES_OF_MAIN_PASS, NOTES_OF_LATE_PASS, NOTE_LIST_COUNT } NoteList;

typedef struct Evidence {
    const Note *notes[NOTE_LIST_COUNT];
    size_t note_counts[NOTE_LIST_COUNT];
    const DrawWork *work;
    size_t work_count;
    const uint32_t *cause_triangles; // CAUSE_COUNT of them, in the counters' order
    const char **map_lights;         // stb_ds array: the id of each map's light
} Evidence;
