#include "import/pack.h"

#include "assets/gltf.h"
#include "base/file.h"
#include "base/json_reader.h"
#include "base/line_reader.h"
#include "base/line_writer.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/text.h"
#include "trace/limits.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

// The path's folder with links followed, ending in a slash.
static char *real_folder(const char *path, Error *error) {
    char *folder = path_beside(path, ".");
    char *real = path_resolve(folder);
    if (!real)
        error_set(error, STATUS_BAD_INPUT, "%s: %s", path, strerror(errno));
    char *result = real ? format_text("%s/", strcmp(real, "/") == 0 ? "" : real) : NULL;
    free(folder);
    free(real);
    return result;
}

char *path_relative_to(const char *referrer, const char *file, Error *error) {
    char *from = real_folder(referrer, error);
    char *to = from ? real_folder(file, error) : NULL;
    char *result = NULL;
    if (to) {
        size_t shared = 0;
        for (size_t i = 0; from[i] && from[i] == to[i]; i++)
            shared = from[i] == '/' ? i + 1 : shared;
        size_t size;
        FILE *text = open_memstream(&result, &size);
        for (const char *slash = from + shared; (slash = strchr(slash, '/')); slash++)
            fputs("../", text);
        fprintf(text, "%s%s", to + shared, basename(file));
        fclose(text);
    }
    free(from);
    free(to);
    return result;
}

// How many folders above the model's the path reaches.
static int levels_climbed(const char *path) {
    int level = 0;
    int highest = 0;
    for (const char *slash; (slash = strchr(path, '/')); path = slash + 1) {
        if (strncmp(path, "../", 3) == 0)
            level++;
        else if (slash > path && strncmp(path, "./", 2) != 0)
            level--;
        highest = MAX(highest, level);
    }
    return highest;
}

// The end of `folder` that must be kept for the model's references upwards to stay inside the pack.
static const char *folders_to_keep(const Gltf *gltf, const char *folder, Error *error) {
    const char *kept = folder + strlen(folder);
    for (uint32_t i = 0; i < gltf->file_count; i++) {
        const char *slash = gltf->files[i][0] == '/' ? NULL : folder + strlen(folder) - 1;
        for (int level = levels_climbed(gltf->files[i]); slash && level > 0; level--)
            slash = memrchr(folder, '/', (size_t)(slash - folder));
        if (!slash) {
            error_set(error, STATUS_BAD_INPUT, "the model names '%s', which cannot move with it; export it as one .glb",
                      gltf->files[i]);
            return NULL;
        }
        kept = MIN(kept, slash + 1);
    }
    return kept;
}

// Takes `copy`, which is relative to the trace.
static bool copy_file(Pack *pack, const char *source, char *copy, Error *error) {
    arrput(pack->copies, copy);
    output_protect(source);
    char *target = path_beside(pack->trace_path, copy);
    char *folder = path_beside(target, ".");
    Bytes bytes = {0};
    bool ok = file_read(source, SIZE_MAX / 2, &bytes, error) && folder_create(folder, error) &&
              output_save(target, bytes.data, bytes.size, error);
    free(bytes.data);
    free(folder);
    free(target);
    return ok;
}

static bool copy_model(Pack *pack, const Gltf *gltf, const char *model, const char *copy, Error *error) {
    bool ok = copy_file(pack, model, copy_text(copy), error);
    for (uint32_t i = 0; ok && i < gltf->file_count; i++) {
        char *source = path_beside(model, gltf->files[i]);
        // The loader says so if it needs a missing image.
        if (path_exists(source))
            ok = copy_file(pack, source, path_beside(copy, gltf->files[i]), error);
        free(source);
    }
    return ok;
}

// Each model has a numbered folder, so that equal names do not collide.
static bool pack_new_model(Pack *pack, const char *model, const char *folder, const char *key, Error *error) {
    Gltf *gltf = gltf_open(model, error);
    const char *kept = gltf ? folders_to_keep(gltf, folder, error) : NULL;
    bool ok = kept != NULL;
    if (ok) {
        char *copy = format_text("%s.assets/%zu/%s%s", basename(pack->trace_path), shlenu(pack->models) + 1, kept,
                                 basename(model));
        shput(pack->models, key, copy);
        ok = copy_model(pack, gltf, model, copy, error);
    }
    gltf_close(gltf);
    return ok;
}

const char *pack_model(Pack *pack, const char *model, Error *error) {
    char *folder = real_folder(model, error);
    if (!folder)
        return NULL;
    if (!pack->models)
        sh_new_strdup(pack->models);
    char *key = format_text("%s%s", folder, basename(model));
    bool ok = shgeti(pack->models, key) >= 0 || pack_new_model(pack, model, folder, key, error);
    const char *copy = ok ? shget(pack->models, key) : NULL;
    free(key);
    free(folder);
    return copy;
}

typedef struct {
    Pack *pack;
    const char *source;
    Json json;
    const char *copied; // the line is in `text` up to here
    char *text;         // stb_ds
} Rewriter;

static void append(Rewriter *rewriter, const char *bytes, size_t count) {
    memcpy(arraddnptr(rewriter->text, count), bytes, count);
}

static bool replace_path(Rewriter *rewriter) {
    Json *json = &rewriter->json;
    json_peek(json);
    append(rewriter, rewriter->copied, (size_t)(json->at - rewriter->copied));
    const char *file;
    size_t length;
    if (!json_string(json, &file, &length))
        return false;
    rewriter->copied = json->at;
    char *model = path_from_trace(rewriter->source, file);
    const char *copy = pack_model(rewriter->pack, model, json->error);
    free(model);
    if (!copy)
        return false;
    char *quoted = text_escape(copy, ESCAPE_JSON);
    append(rewriter, quoted, strlen(quoted));
    free(quoted);
    return true;
}

static bool rewrite_event(Rewriter *rewriter) {
    const char *key;
    JsonStep step;
    for (size_t index = 0; (step = json_member(&rewriter->json, index, &key)) == JSON_ITEM; index++)
        if (!(strcmp(key, "file") == 0 ? replace_path(rewriter) : json_skip(&rewriter->json)))
            return false;
    return step == JSON_CLOSED;
}

static bool rewrite_line(Rewriter *rewriter, const Line *line, Error *error) {
    Arena strings = {0};
    rewriter->json = (Json){line->text, line->text + line->length, &strings, error};
    rewriter->copied = line->text;
    arrclear(rewriter->text);
    JsonStep step = json_find(&rewriter->json, "events");
    for (size_t index = 0; step == JSON_ITEM && (step = json_element(&rewriter->json, index)) == JSON_ITEM; index++)
        step = rewrite_event(rewriter) ? JSON_ITEM : JSON_FAILED;
    arena_free(&strings);
    append(rewriter, rewriter->copied, (size_t)(rewriter->json.end - rewriter->copied));
    arrput(rewriter->text, '\n');
    return step != JSON_FAILED || fail_within(error, "%s:%" PRIu64, rewriter->source, line->number);
}

static bool rewrite_lines(Rewriter *rewriter, LineReader *reader, LineWriter *writer, Error *error) {
    Line line;
    LineStatus status;
    while ((status = line_reader_next(reader, &line, error)) == LINE_READ)
        if (!rewrite_line(rewriter, &line, error) ||
            !line_writer_add(writer, rewriter->text, arrlenu(rewriter->text), error))
            return false;
    return status == LINE_END;
}

bool pack_trace(Pack *pack, const char *source, OutputFile *output, bool compressed, Error *error) {
    LineReader *reader = line_reader_open(source, MAX_LINE_BYTES, error);
    LineWriter *writer = reader ? line_writer_start(output, compressed, error) : NULL;
    Rewriter rewriter = {pack, .source = source};
    bool ok = writer && rewrite_lines(&rewriter, reader, writer, error);
    Error later;
    ok = writer && line_writer_finish(writer, ok ? error : &later) && ok;
    arrfree(rewriter.text);
    line_reader_close(reader);
    return ok;
}

void pack_free(Pack *pack) {
    for (size_t i = 0; i < shlenu(pack->models); i++)
        free(pack->models[i].value);
    shfree(pack->models);
    texts_free(pack->copies);
}
