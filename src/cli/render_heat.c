#include "cli/render_heat.h"

#include "base/memory.h"
#include "base/text.h"
#include "cli/replay_options.h"
#include "cli/table.h"
#include "run/heat_run.h"

#include <inttypes.h>

static bool prepare(HeatRun *run, const Arguments *arguments, Error *error) {
    run->output = argument_text(arguments, "output", NULL);
    if (argument_given(arguments, "every") || argument_given(arguments, "light"))
        return fail_input(error, "--mode heat sums all lights over its frames, so it takes no --light or --every");
    if (text_equal(run->output, "-") && arguments->json)
        return fail_input(error, "--json and an output file cannot both go to standard output");
    return frame_options_parse(arguments, &run->explain.explanation.selection, error);
}

// The caller frees it.
static char *meaning_of(const HeatMap *heat, uint32_t shade) {
    return shade ? format_text("up to %s ns in a cell", number_text_grouped(heat_shade_limit(heat, shade)).text)
                 : copy_text("no cost");
}

static void print_json(const HeatRun *run) {
    const Explanation *explanation = &run->explain.explanation;
    const HeatMap *heat = &explanation->heat;
    JsonWriter json = {.stream = stdout, .indented = true};
    json_begin_object(&json, NULL);
    json_begin_array(&json, "pictures");
    json_begin_object(&json, NULL);
    json_write_integer(&json, "first_frame", explanation->totals.first_frame);
    json_write_integer(&json, "frame", explanation->totals.last_frame);
    json_write_text(&json, "path", run->output);
    json_write_integer(&json, "width", run->width);
    json_write_integer(&json, "height", run->height);
    json_write_number(&json, "x", heat->x);
    json_write_number(&json, "z", heat->z);
    json_write_number(&json, "metres_per_pixel", run->metres_per_pixel);
    json_end_object(&json);
    json_end_array(&json);
    json_begin_object(&json, "legend");
    for (uint32_t shade = 0; shade <= (heat->most ? HEAT_SHADES : 0); shade++) {
        char *meaning = meaning_of(heat, shade);
        json_write_colour(&json, meaning, heat_colours[shade]);
        free(meaning);
    }
    json_write_colour(&json, "the camera's path", HEAT_PATH_COLOUR);
    json_end_object(&json);
    json_end_object(&json);
}

static void print_text(const HeatRun *run) {
    const Explanation *explanation = &run->explain.explanation;
    const HeatMap *heat = &explanation->heat;
    FILE *stream = text_equal(run->output, "-") ? stderr : stdout;
    print_styled(stream, STYLE_PLAIN, "Frames %" PRId64 " to %" PRId64 ", %ux%u: %s", explanation->totals.first_frame,
                 explanation->totals.last_frame, run->width, run->height, run->output);
    fprintf(stream, "x runs right from %g m, and z down from %g m, in cells of %g m. " COST_UNIT_NOTE "\n", heat->x,
            heat->z, heat->cell_size);
    for (uint32_t shade = 0; shade <= (heat->most ? HEAT_SHADES : 0); shade++) {
        char *meaning = meaning_of(heat, shade);
        fprintf(stream, "  #%06x  %s\n", heat_colours[shade], meaning);
        free(meaning);
    }
    fprintf(stream, "  #%06x  the camera's path\n", HEAT_PATH_COLOUR);
}

bool render_heat(const Arguments *arguments, Error *error) {
    Session session;
    HeatRun run = {0};
    bool ok = session_prepare(&session, arguments, error) && prepare(&run, arguments, error) &&
              heat_run(&run, &session, error);
    if (ok)
        (arguments->json ? print_json : print_text)(&run);
    explain_run_free(&run.explain);
    session_close(&session);
    return ok;
}
