#include "report/notes.h"

#include "analysis/diff_notes.h"
#include "base/memory.h"
#include "base/text.h"

static bool frames_differ(const Timeline *a, const Timeline *b) {
    size_t rows = arrlenu(a->table.frames);
    if (rows != arrlenu(b->table.frames) ||
        memcmp(a->table.frames, b->table.frames, rows * sizeof *a->table.frames) != 0)
        return true;
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        if (a->table.set.has[id] && b->table.set.has[id] &&
            memcmp(a->table.columns[id], b->table.columns[id], rows * sizeof(uint64_t)) != 0)
            return true;
    return false;
}

static void note_lacking_counters(FileDiff *file, const Timeline *run, const Timeline *other) {
    const char *name = other->table.set.depth_hash && !run->table.set.depth_hash ? DEPTH_HASH_NAME : NULL;
    for (CounterId id = 0; id < COUNTER_COUNT && !name; id++)
        if (other->table.set.has[id] && !run->table.set.has[id])
            name = counter_table[id].full_name;
    if (name)
        arrput(file->notes, format_text("%s lacks counters that %s has, such as %s", run->name, other->name, name));
}

static void write_notes(const Timeline *a, const Timeline *b, JsonWriter *json) {
    FileDiff file = {.summaries = {a->summary, b->summary}, .any.frames = frames_differ(a, b)};
    if (b->capture_note) {
        arrput(file.notes, copy_text(b->capture_note));
    } else {
        note_lacking_counters(&file, a, b);
        note_lacking_counters(&file, b, a);
        diff_note_hashes(&file, (uint64_t[]){a->frames_seen, b->frames_seen});
        diff_note_headers(&file, a->header, b->header);
    }
    json_begin_array(json, NULL);
    for (size_t i = 0; i < arrlenu(file.notes); i++)
        json_write_text(json, NULL, file.notes[i]);
    json_end_array(json);
    texts_free(file.notes);
}

void notes_write_json(const Timeline *timelines, size_t count, JsonWriter *json) {
    json_begin_array(json, "notes");
    for (size_t i = 1; i < count; i++)
        write_notes(&timelines[0], &timelines[i], json);
    json_end_array(json);
}
