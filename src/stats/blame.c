#include "stats/blame.h"

#include "base/memory.h"

#include <cjson/cJSON.h>

// Far below the longest line that a reader takes.
enum { RECORD_BYTES = 256 << 10 };

static const char *const kind_keys[BLAME_KINDS] = {"groups", "lights"};

static void write_row(JsonWriter *json, BlameKind kind, const BlameRow *row) {
    if (kind == BLAME_GROUPS) {
        json_write_integer(json, row->id, (int64_t)row->cost);
        return;
    }
    json_begin_object(json, row->id);
    json_write_integer(json, "cost", (int64_t)row->cost);
    json_write_integer(json, "redraws", (int64_t)row->redraws);
    if (row->group)
        json_write_text(json, "group", row->group);
    json_end_object(json);
}

bool blame_write(StatsWriter *writer, int64_t frame, BlameRow *const rows[BLAME_KINDS], Error *error) {
    size_t next[BLAME_KINDS] = {0};
    bool ok = true;
    do {
        Record record;
        JsonWriter *json = record_begin(&record);
        json_write_text(json, "type", BLAME_RECORD);
        json_write_integer(json, "frame", frame);
        for (BlameKind kind = 0; kind < BLAME_KINDS; kind++) {
            json_begin_object(json, kind_keys[kind]);
            while (next[kind] < arrlenu(rows[kind]) && ftell(json->stream) < RECORD_BYTES)
                write_row(json, kind, &rows[kind][next[kind]++]);
            json_end_object(json);
        }
        ok = stats_writer_add_record(writer, &record, error);
    } while (ok &&
             (next[BLAME_GROUPS] < arrlenu(rows[BLAME_GROUPS]) || next[BLAME_LIGHTS] < arrlenu(rows[BLAME_LIGHTS])));
    return ok;
}

static bool is_count(const cJSON *item) {
    return cJSON_IsNumber(item) && item->valuedouble >= 0 && item->valuedouble <= 0x1p53;
}

static bool add_row(BlameSum **sums, BlameKind kind, const cJSON *row, bool counts) {
    const cJSON *cost = kind == BLAME_GROUPS ? row : cJSON_GetObjectItemCaseSensitive(row, "cost");
    const cJSON *redraws = cJSON_GetObjectItemCaseSensitive(row, "redraws");
    if (!is_count(cost) || (kind == BLAME_LIGHTS && !is_count(redraws)))
        return false;
    char *group = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(row, "group"));
    char *name = group ? group : row->string;
    if (!*sums)
        sh_new_arena(*sums);
    if (shgeti(*sums, name) < 0)
        shputs(*sums, (BlameSum){.key = name});
    BlameSum *sum = shgetp(*sums, name);
    sum->cost += counts ? (uint64_t)cost->valuedouble : 0;
    sum->redraws += counts && redraws ? (uint64_t)redraws->valuedouble : 0;
    return true;
}

bool blame_totals_add(BlameTotals *totals, char *const *records, bool counts, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < arrlenu(records); i++) {
        cJSON *record = cJSON_Parse(records[i]);
        for (BlameKind kind = 0; kind < BLAME_KINDS; kind++) {
            const cJSON *rows = cJSON_GetObjectItemCaseSensitive(record, kind_keys[kind]);
            ok = ok && cJSON_IsObject(rows);
            for (const cJSON *row = ok ? rows->child : NULL; ok && row; row = row->next)
                ok = add_row(&totals->sums[kind], kind, row, counts);
        }
        cJSON_Delete(record);
        totals->recorded = true;
    }
    return ok || fail_input(error, "a blame record needs `groups` and `lights`, with costs of 0 or more");
}

void blame_totals_free(BlameTotals *totals) {
    for (BlameKind kind = 0; kind < BLAME_KINDS; kind++)
        shfree(totals->sums[kind]);
}
