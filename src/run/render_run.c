#include "run/render_run.h"

#include "base/memory.h"
#include "base/output_file.h"
#include "base/text.h"
#include "run/pictures.h"

#include <inttypes.h>

#define FRAME_DIGITS 4

// The number replaces the last run of #, or else goes before the extension.
static char *numbered_path(const char *pattern, int64_t frame) {
    const char *name = strrchr(pattern, '/') ? strrchr(pattern, '/') + 1 : pattern;
    const char *end = strrchr(name, '#');
    if (!end) {
        end = text_ends_with(name, ".png") ? strrchr(name, '.') : strchr(name, '\0');
        return format_text("%.*s-%0*" PRId64 "%s", (int)(end - pattern), pattern, FRAME_DIGITS, frame, end);
    }
    const char *start = end++;
    while (start > name && start[-1] == '#')
        start--;
    return format_text("%.*s%0*" PRId64 "%s", (int)(start - pattern), pattern, (int)(end - start), frame, end);
}

static bool save_picture(void *context, size_t configuration, const FrameResult *result, Error *error) {
    (void)configuration;
    RenderRun *render = context;
    const Picture *picture = result->picture;
    int64_t frame = render->last_seen = result->stats.frame;
    render->first_seen = MIN(render->first_seen, frame);
    if (!picture)
        return true;
    char *path = render->numbered ? numbered_path(render->output, frame) : copy_text(render->output);
    arrput(render->saved, ((SavedPicture){frame, path, picture->width, picture->height}));
    Bytes png = picture_png(picture);
    bool ok = output_save(path, png.data, png.size, error);
    free(png.data);
    return ok;
}

static bool is_wanted(void *context, int64_t frame) {
    const RenderRun *render = context;
    return picture_depends_on(&(PictureRequest){render->mode, .ranges = &render->range, .range_count = 1}, frame);
}

// So that a path which cannot be written is refused before the replay.
static bool try_output(const RenderRun *render, Error *error) {
    char *path = render->numbered ? numbered_path(render->output, render->range.first) : copy_text(render->output);
    bool ok = output_check(path, error);
    free(path);
    return ok;
}

static bool play(RenderRun *render, Session *session, Error *error) {
    if (!session_play(session, render->range.last, error))
        return false;
    if (arrlenu(render->saved) || session->replay->interrupted)
        return true;
    if (render->first_seen == INT64_MAX)
        return fail_input(error, "the trace has no frames");
    if (render->first_seen > render->range.last)
        return fail_input(error, "there is no such frame to render: the trace starts at frame %" PRId64,
                          render->first_seen);
    return fail_input(error, "there is no such frame to render: the replay ends at frame %" PRId64, render->last_seen);
}

bool render_run(RenderRun *render, Session *session, Error *error) {
    render->first_seen = INT64_MAX;
    ReplayPlan *plan = &session->plan;
    plan->observer = (Observer){render, .on_frame = save_picture, .is_wanted = is_wanted};
    plan->outputs.picture = (PictureRequest){render->mode, render->light, &render->range, 1};
    return try_output(render, error) && session_open(session, error) && play(render, session, error);
}

void render_run_free(RenderRun *render) {
    for (size_t i = 0; i < arrlenu(render->saved); i++)
        free(render->saved[i].path);
    arrfree(render->saved);
}
