#include "base/json_writer.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/render_heat.h"
#include "cli/replay_options.h"
#include "cli/table.h"
#include "run/pictures.h"
#include "run/render_run.h"
#include "stats/selection.h"

#include <inttypes.h>

static bool choose_frames(RenderRun *render, const Arguments *arguments, Error *error) {
    render->numbered = argument_given(arguments, "range");
    if (render->numbered && argument_given(arguments, "frame"))
        return fail_input(error, "give --frame or --range, not both");
    if (!render->numbered && argument_given(arguments, "every"))
        return fail_input(error, "--every needs --range");
    Selection selection;
    if (!selection_set_range(&selection, argument_text(arguments, "range", NULL), error))
        return false;
    render->range = (FrameRange){MAX(selection.first, 0), selection.last, argument_integer(arguments, "every", 1)};
    if (argument_given(arguments, "frame"))
        render->range.first = render->range.last = argument_integer(arguments, "frame", 0);
    return true;
}

static bool prepare(RenderRun *render, Session *session, const Arguments *arguments, Error *error) {
    render->output = argument_text(arguments, "output", NULL);
    render->mode = (uint32_t)argument_integer(arguments, "mode", PICTURE_LIT - 1) + 1;
    render->light = argument_text(arguments, "light", NULL);
    if (!session_prepare(session, arguments, error) || !choose_frames(render, arguments, error))
        return false;
    if (text_equal(render->output, "-") && (render->numbered || arguments->json))
        return fail_input(error, "standard output takes one picture, without --range or --json");
    if (render->mode == PICTURE_POOL && render->light)
        return fail_input(error, "--mode pool shows the pages of every light, so it takes no --light");
    if (!render->numbered && !argument_given(arguments, "frame"))
        session->plan.frame_limit = 1;
    return true;
}

static void print_json(const RenderRun *render) {
    JsonWriter json = {.stream = stdout, .indented = true};
    json_begin_object(&json, NULL);
    json_begin_array(&json, "pictures");
    for (size_t i = 0; i < arrlenu(render->saved); i++) {
        json_begin_object(&json, NULL);
        json_write_integer(&json, "frame", render->saved[i].frame);
        json_write_text(&json, "path", render->saved[i].path);
        json_write_integer(&json, "width", render->saved[i].width);
        json_write_integer(&json, "height", render->saved[i].height);
        json_end_object(&json);
    }
    json_end_array(&json);
    picture_legend_write_json(render->mode, &json);
    json_end_object(&json);
}

static void print_text(const RenderRun *render) {
    FILE *stream = text_equal(render->output, "-") ? stderr : stdout;
    for (size_t i = 0; i < arrlenu(render->saved); i++)
        print_styled(stream, STYLE_PLAIN, "Frame %" PRId64 ", %ux%u: %s", render->saved[i].frame,
                     render->saved[i].width, render->saved[i].height, render->saved[i].path);
    Legend legend = picture_legend(render->mode);
    for (uint32_t i = 0; i < legend.count; i++)
        fprintf(stream, "  #%06x  %s\n", legend.colours[i], legend.meanings[i]);
}

static bool run_render(const Arguments *arguments, Error *error) {
    if (argument_integer(arguments, "mode", 0) + 1 == PICTURE_MODES) // after those that the device paints
        return render_heat(arguments, error);
    Session session;
    RenderRun render = {0};
    bool ok = prepare(&render, &session, arguments, error) && render_run(&render, &session, error);
    if (ok)
        (arguments->json ? print_json : print_text)(&render);
    session_close(&session);
    render_run_free(&render);
    return ok;
}

static const Option options[] = {
    {"output", OPTION_TEXT, "FILE.png", "Where to write it; with --range the frame's number replaces ####, or is added",
     .letter = 'o', .required = true},
    {"mode", OPTION_CHOICE, PICTURE_MODE_NAMES "|heat", .help = "What to show; default: lit"},
    {"frame", OPTION_INTEGER, "N", "The frame's number; default: the first", .max = MAX_FRAME_NUMBER},
    {"range", OPTION_TEXT, "FIRST:LAST", .help = "A picture of each of these frames; either end may be left out"},
    {"every", OPTION_INTEGER, "N", "Take every Nth frame of the range", .min = 1, .max = MAX_FRAME_NUMBER},
    {"light", OPTION_TEXT, "ID", .help = "Show this light alone"},
    {0},
};

const Command render_command = {
    .name = "render",
    .operands = "TRACE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Make a picture of a frame's shadows, or of the pages behind them",
    .description = "Modes:\n"
                   "  mask      grey: 0 shadowed, 255 lit or empty\n"
                   "  lit       direct light, tone-mapped\n"
                   "  mip       the clipmap level or mip that each pixel reads\n"
                   "  vpage     a colour for each virtual page\n"
                   "  cache     green cached, blue static layer cached, red redrawn\n"
                   "  cause     why each page was redrawn\n"
                   "  overdraw  triangles drawn into each shadow texel in this frame\n"
                   "  pool      the physical pages\n"
                   "  stale     pixels whose cached shadow is out of date, by reason\n"
                   "  error     pixels whose hard shadow differs from a ray-traced one\n"
                   "  heat      the level from above, by the cost of all frames or of --range, with the camera's path",
    .options = {options, REPLAY_OPTION_TABLES},
    .examples = {"vsmsim render traces/double-shadow.jsonl --frame 8 --mode stale -o stale.png",
                 "vsmsim render city.jsonl --frame 150 --mode mask --light sun -o mask.png",
                 "vsmsim render city.jsonl --range 0:599 --every 10 --mode cache -o 'cache-####.png'"},
    .run = run_render,
};
