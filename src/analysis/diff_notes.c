#include "analysis/diff_notes.h"

#include "base/memory.h"
#include "base/text.h"
#include "settings/names.h"
#include "stats/model_version.h"
#include "stats/run_list.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_NOTES = 40 };

static void note_hash(FileDiff *file, const char *what, uint64_t a, uint64_t b) {
    if (a != b)
        arrput(file->notes, format_text("the %s hash differs: %016" PRIx64 " -> %016" PRIx64, what, a, b));
}

// A hash covers only the frames that were replayed, so that of a run which stopped early says nothing of the trace.
void diff_note_hashes(FileDiff *file, const uint64_t frames[SIDE_COUNT]) {
    const Summary *a = &file->summaries[SIDE_A], *b = &file->summaries[SIDE_B];
    const Summary *shorter = frames[SIDE_A] < frames[SIDE_B] ? a : b;
    if (!a->complete || !b->complete)
        return;
    if (frames[SIDE_A] == frames[SIDE_B] || shorter->whole_trace) {
        note_hash(file, "trace", a->trace_hash, b->trace_hash);
        note_hash(file, "geometry", a->geometry_hash, b->geometry_hash);
    } else {
        arrput(file->notes, format_text("the number of frames differs, as with --frames: %" PRIu64 " -> %" PRIu64,
                                        frames[SIDE_A], frames[SIDE_B]));
    }
}

// Frees both values. Returns whether they differ.
static bool note_change(FileDiff *file, const char *what, char *before, char *after, const char *remark) {
    bool differs = strcmp(before, after) != 0;
    if (differs && arrlenu(file->notes) < MAX_NOTES)
        arrput(file->notes,
               format_text("%s differs: %s -> %s%s", what, *before ? before : "none", *after ? after : "none", remark));
    free(before);
    free(after);
    return differs;
}

static void note_member(FileDiff *file, const char *what, const cJSON *a, const cJSON *b, const char *key) {
    note_change(file, what, setting_value_text(a, key), setting_value_text(b, key), "");
}

static const cJSON *member(const cJSON *object, const char *key) {
    const cJSON *found = cJSON_GetObjectItemCaseSensitive(object, key);
    return cJSON_IsObject(found) ? found : NULL;
}

char *header_variable(const cJSON *header, const char *name) {
    static const char *const lists[] = {"settings", "unsimulated"};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const cJSON *listed = cJSON_GetObjectItem(member(header, lists[i]), name);
        if (listed)
            return setting_value_text(member(header, lists[i]), listed->string);
    }
    SettingName found = setting_name_find(name);
    if (found.kind == NAME_SETTING)
        return copy_text(setting_table[found.id].initial);
    if (found.unsimulated && !member(header, "unsimulated"))
        return copy_text("not recorded");
    return copy_text(found.unsimulated && found.unsimulated->initial ? found.unsimulated->initial : "");
}

// Notes the variables that either header has in this list. Returns whether any differs.
static bool note_variables(FileDiff *file, const cJSON *a, const cJSON *b, const char *list, const char *remark) {
    const cJSON *listed[SIDE_COUNT] = {member(a, list), member(b, list)};
    bool any = false;
    for (int side = 0; side < SIDE_COUNT; side++)
        for (const cJSON *item = listed[side] ? listed[side]->child : NULL; item; item = item->next)
            if (side == SIDE_A || !cJSON_GetObjectItem(listed[SIDE_A], item->string))
                any |= note_change(file, item->string, header_variable(a, item->string),
                                   header_variable(b, item->string), remark);
    return any;
}

// It comes first, since it can explain all that follows.
static void note_models(FileDiff *file, int a, int b) {
    file->models_differ = a != b;
    if (a == b)
        return;
    const char *side = a == MODEL_VERSION ? "B" : b == MODEL_VERSION ? "A" : "both";
    char *text = format_text("the files come from different models, %d and %d, so equal traces and settings can give "
                             "different counters. Make %s again with this vsmsim, which has model %d",
                             a, b, side, MODEL_VERSION);
    arrins(file->notes, 0, text);
}

void diff_note_headers(FileDiff *file, const cJSON *a, const cJSON *b) {
    note_models(file, model_version_of(a), model_version_of(b));
    note_member(file, "the tool version", a, b, "tool_version");
    note_member(file, "the list of what-ifs", a, b, "what_ifs");
    note_member(file, "the resolution", a, b, "resolution");
    note_member(file, "the rasterizer", a, b, "raster");
    if (file->any.frames)
        note_member(file, "the device", a, b, "device");
    size_t first_setting = arrlenu(file->notes);
    if (note_variables(file, a, b, "settings", ""))
        arrins(file->notes, first_setting, copy_text("the settings differ"));
    bool differs = note_variables(file, a, b, "unsimulated", ", which is not simulated");
    file->unsimulated_differs = differs && member(a, "unsimulated") && member(b, "unsimulated");
}
