#include "stats/writer.h"

#include "base/line_writer.h"
#include "base/memory.h"
#include "base/text.h"
#include "settings/notices.h"
#include "stats/content_hash.h"
#include "stats/frame_line.h"
#include "stats/model_version.h"

#include <string.h>

struct StatsWriter {
    CounterSet set;
    SummaryBuilder builder;
    FrameLayout layout;
    OutputFile file;
    LineWriter *lines;     // NULL without a file
    WrittenStats *written; // or NULL
};

char *stats_name_of_trace(const char *trace_path) {
    static const char *const endings[] = {".zst", ".jsonl", ".ndjson", ".json", ".trace", ".glb", ".gltf"};
    char *name = copy_text(strcmp(trace_path, "-") == 0 ? "stdin" : basename(trace_path));
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (strlen(name) > strlen(endings[i]) && text_ends_with(name, endings[i]))
            name[strlen(name) - strlen(endings[i])] = '\0';
    return name;
}

JsonWriter *record_begin(Record *record) {
    record->json = (JsonWriter){.stream = open_text_stream(&record->text, &record->length)};
    json_begin_object(&record->json, NULL);
    return &record->json;
}

// The line has its end.
static bool add_line(StatsWriter *writer, const char *line, size_t length, Error *error) {
    WrittenStats *written = writer->written;
    if (written && written->header) {
        written->hash = stats_hash_line(written->hash, line, length - 1);
    } else if (written) {
        written->header = copy_text(line);
        written->hash = stats_hash_header(line);
    }
    return line_writer_add(writer->lines, line, length, error);
}

bool stats_writer_add_record(StatsWriter *writer, Record *record, Error *error) {
    json_end_object(&record->json);
    fclose(record->json.stream);
    bool ok = !writer->lines || add_line(writer, record->text, record->length, error);
    free(record->text);
    return ok;
}

static void write_choice(const CounterSet *only, JsonWriter *json) {
    json_begin_array(json, "counters");
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        if (only->has[id])
            json_write_text(json, NULL, counter_table[id].full_name);
    if (only->depth_hash)
        json_write_text(json, NULL, DEPTH_HASH_NAME);
    json_end_array(json);
}

void stats_header_write_members(const StatsOptions *options, JsonWriter *json) {
    json_write_text(json, "type", "header");
    json_write_text(json, "format", STATS_FORMAT);
    json_write_integer(json, "version", STATS_VERSION);
    json_write_text(json, "tool_version", VSMSIM_VERSION);
    json_write_integer(json, "model", MODEL_VERSION);
    json_write_text(json, "device", options->device);
    json_write_text(json, "raster", options->hardware_raster ? "hardware" : "compute");
    json_write_text(json, "trace", basename(options->trace_path));
    if (options->what_ifs)
        json_write_text(json, "what_ifs", options->what_ifs);
    json_begin_array(json, "resolution");
    json_write_integer(json, NULL, options->resolution[0]);
    json_write_integer(json, NULL, options->resolution[1]);
    json_end_array(json);
    if (!counter_set_is_empty(&options->parts.only))
        write_choice(&options->parts.only, json);
    settings_write_json(options->settings, json, "settings");
    if (options->layers)
        setting_layers_write_unsimulated(options->layers, json, "unsimulated");
}

static bool write_header(StatsWriter *writer, const StatsOptions *options, Error *error) {
    Record record;
    stats_header_write_members(options, record_begin(&record));
    return stats_writer_add_record(writer, &record, error);
}

static bool start_file(StatsWriter *writer, const StatsOptions *options, Error *error) {
    output_protect(options->trace_path);
    if (!output_open(&writer->file, options->path, error))
        return false;
    writer->lines = line_writer_start(&writer->file, text_ends_with(options->path, ".zst"), error);
    return writer->lines && write_header(writer, options, error);
}

StatsWriter *stats_writer_open(const StatsOptions *options, Error *error) {
    StatsWriter *writer = NEW(StatsWriter);
    writer->set = counter_set_of(options->parts);
    writer->written = options->written;
    writer->builder.warmup = options->warmup;
    frame_layout_set_counters(&writer->layout, &writer->set);
    if (!options->path || start_file(writer, options, error))
        return writer;
    stats_writer_discard(writer);
    return NULL;
}

void stats_writer_discard(StatsWriter *writer) {
    if (writer->lines)
        line_writer_finish(writer->lines, &(Error){0});
    output_discard(&writer->file);
    summary_finish(&writer->builder, &writer->set);
    frame_layout_free(&writer->layout);
    free(writer);
}

bool stats_writer_add(StatsWriter *writer, const FrameStats *frame, Error *error) {
    summary_add(&writer->builder, frame);
    if (!writer->lines)
        return true;
    size_t length = 0;
    const char *line = frame_line_format(&writer->layout, frame, &length);
    return add_line(writer, line, length, error);
}

static bool end_file(StatsWriter *writer, const Summary *summary, RunEnd end, Error *error) {
    Record record;
    summary_write_members(summary, record_begin(&record));
    setting_means_write_members(&end.means, &record.json);
    bool written = stats_writer_add_record(writer, &record, error);
    written = line_writer_finish(writer->lines, error) && written;
    if (end.outcome == RUN_FAILED && summary->frames == 0)
        output_discard(&writer->file);
    else if (!written)
        output_keep_partial(&writer->file);
    return written && (summary->complete ? output_commit(&writer->file, error)
                                         : output_commit_unfinished(&writer->file, end.kept_at, error));
}

bool stats_writer_close(StatsWriter *writer, RunEnd end, Summary *summary, Error *error) {
    *summary = summary_finish(&writer->builder, &writer->set);
    summary->pressure = summary_pressure(summary);
    summary->complete = end.outcome == RUN_COMPLETE;
    summary->whole_trace = summary->complete && end.whole_trace;
    summary->setup = end.setup;
    summary->trace_hash = end.trace_hash;
    summary->geometry_hash = end.geometry_hash;
    bool run_failed = end.outcome == RUN_FAILED;
    Error later_error;
    bool ok = !writer->lines || end_file(writer, summary, end, run_failed ? &later_error : error);
    frame_layout_free(&writer->layout);
    free(writer);
    return ok && !run_failed;
}
