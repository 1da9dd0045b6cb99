#include "run/import_run.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/memory.h"
#include "base/memory_file.h"
#include "base/text.h"
#include "run/trace_check.h"

#include <string.h>

static char *name_after(const char *source) {
    const char *base = basename(source);
    return gltf_is_model_path(source) ? format_text("%.*s.jsonl", (int)(strrchr(base, '.') - base), base)
                                      : copy_text(base);
}

void import_run_name_trace(ImportRun *run, const char *output) {
    if (output && !text_ends_with(output, "/") && !path_is_folder(output)) {
        run->trace_path = copy_text(output);
        return;
    }
    char *name = name_after(run->source);
    run->trace_path = output ? path_join(output, name) : copy_text(name);
    free(name);
}

static bool is_compressed(const ImportRun *run) {
    return text_ends_with(run->trace_path, ".zst");
}

static bool open_output(const ImportRun *run, OutputFile *output, Error *error) {
    char *folder = path_beside(run->trace_path, ".");
    bool ok = (!run->packs || folder_create(folder, error)) && output_open(output, run->trace_path, error);
    free(folder);
    return ok;
}

// A trace on a pipe has no folder to be relative to.
static char *name_model(ImportRun *run, const OutputFile *output, Error *error) {
    if (run->packs) {
        const char *copy = pack_model(&run->pack, run->source, error);
        return copy ? copy_text(copy) : NULL;
    }
    if (output->partial_path)
        return path_relative_to(run->trace_path, run->source, error);
    char *from_root = path_relative_to("/", run->source, error);
    char *absolute = from_root ? format_text("/%s", from_root) : NULL;
    free(from_root);
    return absolute;
}

static bool write_from_model(ImportRun *run, const ImportOptions *options, OutputFile *output, Error *error) {
    char *reference = name_model(run, output, error);
    if (!reference)
        return false;
    char *bytes = NULL;
    size_t size = 0;
    ImportTarget target = {open_text_stream(&bytes, &size), is_compressed(run), reference};
    bool ok = import_model(run->source, options, &target, &run->report, error);
    fclose(target.stream);
    ok = ok && (check_trace_bytes(run->trace_path, bytes, size, error) ||
                fail_within(error, "%s: its trace would not replay", run->source));
    if (ok)
        fwrite(bytes, 1, size, output->stream);
    free(bytes);
    free(reference);
    return ok;
}

static bool write_from_trace(ImportRun *run, OutputFile *output, Error *error) {
    return check_trace_file(run->source, error) &&
           pack_trace(&run->pack, run->source, output, is_compressed(run), error);
}

bool import_run(ImportRun *run, const ImportOptions *options, Error *error) {
    OutputFile output = {0};
    run->pack.trace_path = run->trace_path;
    bool ok = open_output(run, &output, error) &&
              (gltf_is_model_path(run->source) ? write_from_model(run, options, &output, error)
                                               : write_from_trace(run, &output, error)) &&
              output_commit(&output, error);
    output_discard(&output);
    return ok;
}

void import_run_free(ImportRun *run) {
    import_report_free(&run->report);
    pack_free(&run->pack);
    free(run->trace_path);
}

bool import_into_memory(ImportOptions *options, PlaybackOptions *playback, ImportReport *report, Error *error) {
    ImportTarget target = {memory_file_stream(&playback->lines_path, error),
                           .model_reference = basename(playback->path)};
    memcpy(options->resolution, playback->resolution, sizeof options->resolution);
    return target.stream && import_model(playback->path, options, &target, report, error);
}
