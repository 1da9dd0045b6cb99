#include "stats/reader.h"

#include "base/json_reader.h"
#include "base/line_reader.h"
#include "base/memory.h"
#include "base/text.h"
#include "stats/blame.h"
#include "stats/capture.h"
#include "stats/model_version.h"
#include "stats/writer.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MAX_LINE_BYTES = 1 << 20 };
static const double MAX_FRAME = 0x1p53, MAX_STORED = 0x1p64;

struct StatsReader {
    LineReader *lines;
    cJSON *header;
    CounterSet set, timed_set; // in the file, and with what the model adds
    CostModel model;
    Arena texts;      // of the line in hand, its mark among them
    Error fault;      // why that line is no good as a frame
    FrameStats frame; // the latest
    char **blame;     // stb_ds array: the blame records before it
    uint64_t frames;
    bool frame_waits, ended, has_summary, complete, whole_trace, warned;
    bool is_choice;
    Pressure pressure;
    RunSetup setup;
    cJSON *summary;
    uint64_t trace_hash, geometry_hash;
};

bool counter_store(FrameStats *frame, CounterId id, double value, Error *error) {
    const CounterInfo *info = &counter_table[id];
    double stored = round(value * info->scale);
    if (!(value >= 0 && stored < MAX_STORED) || (info->scale == 1 && stored != value))
        return fail_input(error, "%s must be a %snumber, 0 or more", info->full_name, info->scale == 1 ? "whole " : "");
    frame->counters[id] = (uint64_t)stored;
    return true;
}

bool hash_parse(const char *text, uint64_t *hash) {
    size_t digits = text ? strspn(text, "0123456789abcdefABCDEF") : 0;
    if (digits == 0 || digits > 2 * sizeof *hash || text[digits])
        return false;
    *hash = strtoull(text, NULL, 16);
    return true;
}

static const char *text_member(const cJSON *object, const char *key) {
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
}

// NaN unless it is a number.
static double number_member(const cJSON *object, const char *key) {
    return cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(object, key));
}

static bool has_text(const cJSON *object, const char *key, const char *text) {
    return text_equal(text_member(object, key), text);
}

// Counters mostly come in the table's order, so the search starts after the previous one.
static CounterId find_from(CounterId start, const char *group, const char *name) {
    for (size_t step = 0; step < COUNTER_COUNT; step++) {
        CounterId id = (CounterId)((start + step) % COUNTER_COUNT);
        if (strcmp(counter_table[id].name, name) == 0 && strcmp(counter_table[id].group, group) == 0)
            return id;
    }
    return COUNTER_COUNT;
}

// A frame record as it is read. There are millions, so they are not made into cJSON trees.
typedef struct {
    Json json;
    CounterSet found;
    CounterId expected; // the counter after the last one found
    double number;
} FrameRecord;

// NaN unless a finite number comes next.
static double take_number(Json *json) {
    double number;
    return json_number(json, &number) ? number : NAN;
}

// Sets *text to NULL for a value that is not a string.
static bool take_text(Json *json, const char **text) {
    size_t length;
    *text = NULL;
    return json_peek(json) == '"' ? json_string(json, text, &length) : json_skip(json);
}

static bool read_counter(StatsReader *reader, FrameRecord *record, const char *group, const char *name) {
    Json *json = &record->json;
    CounterId id = find_from(record->expected, group, name);
    if (id != COUNTER_COUNT) {
        record->found.has[id] = true;
        record->expected = id + 1;
        return counter_store(&reader->frame, id, take_number(json), json->error);
    }
    if (strcmp(group, "hash") == 0 && strcmp(name, "depth") == 0) {
        const char *digits;
        record->found.depth_hash = true;
        return (take_text(json, &digits) && hash_parse(digits, &reader->frame.depth_hash)) ||
               fail_input(json->error, DEPTH_HASH_NAME " must be a string of up to 16 hex digits");
    }
    if (!reader->warned)
        warning("%s: counters that this version does not know, such as %s.%s, are ignored",
                line_reader_name(reader->lines), group, name);
    reader->warned = true;
    return json_skip(json);
}

static bool read_group(StatsReader *reader, FrameRecord *record, const char *group) {
    const char *name = "";
    JsonStep step;
    for (size_t i = 0; (step = json_member(&record->json, i, &name)) == JSON_ITEM; i++)
        if (!read_counter(reader, record, group, name))
            return false;
    return step == JSON_CLOSED;
}

static bool read_member(StatsReader *reader, FrameRecord *record, const char *key) {
    Json *json = &record->json;
    if (json_peek(json) == '{')
        return read_group(reader, record, key);
    if (strcmp(key, "mark") == 0)
        return take_text(json, &reader->frame.mark);
    if (strcmp(key, "frame") == 0 && json_at_number(json))
        return json_number(json, &record->number);
    return json_skip(json);
}

static bool read_frame(StatsReader *reader, Json json, Error *error) {
    FrameRecord record = {json, .number = NAN};
    reader->frame.mark = NULL;
    const char *key = "";
    JsonStep step;
    for (size_t i = 0; (step = json_member(&record.json, i, &key)) == JSON_ITEM; i++)
        if (!read_member(reader, &record, key))
            return false;
    if (step == JSON_FAILED)
        return false;
    json_peek(&record.json);
    if (record.json.at != json.end)
        return json_expected(&record.json, "the end of the line");
    if (!(fabs(record.number) <= MAX_FRAME) || record.number != floor(record.number))
        return fail_input(error, "a frame record needs a whole number as `frame`");
    if (counter_set_is_empty(&record.found))
        return fail_input(error, "the frame has no counters");
    if ((reader->frames > 0 || reader->is_choice) && memcmp(&record.found, &reader->set, sizeof record.found) != 0)
        return fail_input(error, "this frame has other counters than the %s",
                          reader->is_choice ? "header lists" : "first");
    reader->set = record.found;
    reader->frame.frame = (int64_t)record.number;
    return true;
}

static bool has_type(Json json, const char *wanted) {
    const char *type = NULL;
    return json_find(&json, "type") == JSON_ITEM && take_text(&json, &type) && text_equal(type, wanted);
}

static void read_summary(StatsReader *reader, const cJSON *record) {
    reader->has_summary = true;
    cJSON_Delete(reader->summary);
    reader->summary = cJSON_Duplicate(record, true);
    reader->complete = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(record, "complete")) &&
                       number_member(record, "frames") == (double)reader->frames;
    reader->whole_trace = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(record, "whole_trace"));
    reader->pressure = pressure_read_member(record);
    run_setup_read_members(&reader->setup, record);
    hash_parse(text_member(record, "trace_hash"), &reader->trace_hash);
    hash_parse(text_member(record, "geometry_hash"), &reader->geometry_hash);
}

static cJSON *parse_line(const Line *line) {
    return strlen(line->text) == line->length ? cJSON_ParseWithOpts(line->text, NULL, true) : NULL;
}

// For a line that is not a good frame. Skips types that it does not know.
static bool read_other_record(StatsReader *reader, const Line *line, Error *error) {
    cJSON *record = parse_line(line);
    bool ok = true;
    if (!cJSON_IsObject(record) || !text_member(record, "type"))
        ok = !line->has_line_end || fail_input(error, "not a JSON object with a `type`");
    else if (has_text(record, "type", "header"))
        ok = fail_input(error, "a second header: were two files joined?");
    else if (has_text(record, "type", "summary"))
        read_summary(reader, record);
    else if (has_text(record, "type", "frame"))
        ok = fail_input(error, "%s", reader->fault.message);
    cJSON_Delete(record);
    return ok;
}

static bool read_line(StatsReader *reader, const Line *line, Error *error) {
    if (reader->has_summary)
        return fail_input(error, "a line after the summary: were two files joined?");
    int64_t previous = reader->frame.frame;
    arena_reset(&reader->texts);
    Json json = {line->text, line->text + line->length, &reader->texts, &reader->fault};
    reader->frame_waits = has_type(json, "frame") && read_frame(reader, json, &reader->fault);
    if (!reader->frame_waits && has_type(json, BLAME_RECORD))
        arrput(reader->blame, copy_text(line->text));
    else if (!reader->frame_waits && !read_other_record(reader, line, error))
        return false;
    if (reader->frame_waits && reader->frames++ > 0 && reader->frame.frame <= previous)
        return fail_input(error, "frame %" PRId64 " comes after frame %" PRId64, reader->frame.frame, previous);
    return true;
}

static bool advance(StatsReader *reader, Error *error) {
    if (!reader->frame_waits) {
        texts_free(reader->blame);
        reader->blame = NULL;
    }
    while (!reader->frame_waits && !reader->ended) {
        Line line;
        LineStatus status = line_reader_next(reader->lines, &line, error);
        if (status == LINE_FAILED)
            return false;
        reader->ended = status != LINE_READ;
        reader->complete &= status != LINE_CUT_OFF;
        if (status == LINE_READ && !read_line(reader, &line, error))
            return fail_within(error, "%s:%" PRIu64, line_reader_name(reader->lines), line.number);
    }
    return true;
}

static bool read_header(StatsReader *reader, Error *error) {
    const char *name = line_reader_name(reader->lines);
    Line line;
    LineStatus status = line_reader_next(reader->lines, &line, error);
    if (status != LINE_READ)
        return status == LINE_END && fail_input(error, "%s: the file is empty", name);
    reader->header = parse_line(&line);
    if (has_text(reader->header, "format", "vsmsim-trace"))
        return fail_input(error, "%s: this is a trace; `vsmsim run` makes stats from it", name);
    if (text_starts_with(line.text, CAPTURE_EVENTS ","))
        return fail_input(error, "%s: this is a capture, where stats belong; `vsmsim run --camera-path` replays it",
                          name);
    if (strcmp(line.text, "{") == 0)
        return fail_input(error, "%s: pretty-printed JSON; stats have one record to a line, as `jq -c` writes", name);
    if (!has_text(reader->header, "format", STATS_FORMAT))
        return fail_input(error, "%s: not a stats file: it must start with a header of format " STATS_FORMAT, name);
    reader->setup = run_setup_of_header(reader->header); // for a file that ends without a summary
    double version = number_member(reader->header, "version");
    if (isnan(version))
        return fail_input(error, "%s: the header needs a number as `version`", name);
    return version == STATS_VERSION ||
           fail_input(error, "%s: stats version %g, but this vsmsim reads version %d", name, version, STATS_VERSION);
}

// Names from a later version are passed over here, and get their warning in the first frame.
static bool read_choice(StatsReader *reader, Error *error) {
    const cJSON *names = cJSON_GetObjectItemCaseSensitive(reader->header, "counters");
    reader->is_choice = names;
    if (!names)
        return true;
    reader->set = (CounterSet){0};
    for (const cJSON *name = cJSON_IsArray(names) ? names->child : NULL; name; name = name->next)
        if (cJSON_IsString(name))
            counter_set_add_name(&reader->set, name->valuestring);
    return !counter_set_is_empty(&reader->set) ||
           fail_input(error, "%s: the header's `counters` must be an array of counters' names",
                      line_reader_name(reader->lines));
}

static bool read_start(StatsReader *reader, Error *error) {
    if (!read_header(reader, error) || !read_choice(reader, error) || !advance(reader, error))
        return false;
    CounterId lacking = counter_set_first_lacking(&reader->set);
    if (!reader->is_choice && lacking != COUNTER_COUNT && model_version_of(reader->header) == MODEL_VERSION)
        warning("%s lacks counters such as %s, though its header states no choice of them: was it edited?",
                line_reader_name(reader->lines), counter_table[lacking].full_name);
    return true;
}

static bool add_time(StatsReader *reader, const CostModel *model, Error *error) {
    reader->model = *model;
    reader->timed_set = reader->set;
    return cost_model_extend(model, &reader->timed_set, error) ||
           fail_within(error, "%s", line_reader_name(reader->lines));
}

StatsReader *stats_reader_open(const char *path, Error *error) {
    return stats_reader_open_timed(path, &(CostModel){0}, error);
}

StatsReader *stats_reader_open_timed(const char *path, const CostModel *model, Error *error) {
    StatsReader *reader = NEW(StatsReader);
    reader->set = counter_set_of((StatsParts){0});
    reader->lines = line_reader_open(path, MAX_LINE_BYTES, error);
    if (reader->lines && read_start(reader, error) && add_time(reader, model, error))
        return reader;
    stats_reader_close(reader);
    return NULL;
}

void stats_reader_close(StatsReader *reader) {
    if (!reader)
        return;
    line_reader_close(reader->lines);
    cJSON_Delete(reader->header);
    cJSON_Delete(reader->summary);
    texts_free(reader->blame);
    arena_free(&reader->texts);
    free(reader);
}

ReadStatus stats_reader_next(StatsReader *reader, FrameStats *frame, Error *error) {
    if (!advance(reader, error))
        return READ_FAILED;
    if (!reader->frame_waits)
        return READ_END;
    reader->frame_waits = false;
    *frame = cost_model_timed(&reader->model, &reader->frame);
    return READ_FRAME;
}

char *const *stats_reader_blame(const StatsReader *reader) {
    return reader->blame;
}

const cJSON *stats_reader_header(const StatsReader *reader) {
    return reader->header;
}

const CounterSet *stats_reader_counters(const StatsReader *reader) {
    return &reader->timed_set;
}

bool stats_reader_is_choice(const StatsReader *reader) {
    return reader->is_choice;
}

const cJSON *stats_reader_summary(const StatsReader *reader) {
    return reader->summary;
}

void stats_reader_ending(const StatsReader *reader, Summary *summary) {
    if (!pressure_follows_from(&reader->set))
        summary->pressure = reader->pressure;
    summary->complete = reader->complete;
    summary->whole_trace = reader->whole_trace;
    summary->setup = reader->setup;
    summary->trace_hash = reader->trace_hash;
    summary->geometry_hash = reader->geometry_hash;
}

bool stats_summarize(const char *path, uint64_t warmup, Summary *summary, Error *error) {
    return stats_summarize_timed(path, &(CostModel){0}, warmup, summary, error);
}

bool stats_summarize_timed(const char *path, const CostModel *model, uint64_t warmup, Summary *summary, Error *error) {
    StatsReader *reader = stats_reader_open_timed(path, model, error);
    if (!reader)
        return false;
    SummaryBuilder builder = {.warmup = warmup};
    FrameStats frame;
    ReadStatus status = READ_FRAME;
    while ((status = stats_reader_next(reader, &frame, error)) == READ_FRAME)
        summary_add(&builder, &frame);
    *summary = summary_finish(&builder, &reader->timed_set);
    stats_reader_ending(reader, summary);
    stats_reader_close(reader);
    return status == READ_END;
}
