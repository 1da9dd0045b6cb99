#include "cli/runner_session.h"

#include "base/folder.h"
#include "base/memory.h"
#include "base/pipe_copy.h"
#include "base/text.h"
#include "cli/cost_option.h"
#include "run/trace_what_ifs.h"
#include "settings/notices.h"

#include <ctype.h>
#include <string.h>

const Option runner_options[] = {
    {"device-memory", OPTION_TEXT, "SIZE",
     .help = "The most device memory for the pools of one replay, such as 8G; default: a share of the device's"},
    {0},
};

bool size_option_parse(const Arguments *arguments, const char *name, uint64_t *bytes, Error *error) {
    static const char units[] = "KMGT";
    const char *text = argument_text(arguments, name, NULL);
    if (!text)
        return true;
    char *end = NULL;
    double size = strtod(text, &end);
    end += strspn(end, " ");
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    size = unit ? ldexp(size, 10 * (int)(unit - units + 1)) : 0;
    if (!(size >= 1 && size < 0x1p60) || (end[1] && strcasecmp(end + 1, "B") != 0 && strcasecmp(end + 1, "iB") != 0))
        return fail_input(error, "--%s takes a size with its unit, such as 256M or 1.5G, not '%s'", name, text);
    *bytes = (uint64_t)size;
    return true;
}

static bool add_trace(RunnerSession *session, const Arguments *arguments, const char *path, Error *error) {
    for (size_t i = 0; i < arrlenu(session->traces); i++)
        if (strcmp(session->traces[i].path, path) == 0)
            return true;
    const uint32_t *resolution = session->options.resolution;
    PlaybackOptions trace = {.path = path, .resolution = {resolution[0], resolution[1]}};
    bool ok = pipe_copy_make(path, &trace.lines_path, error) && import_for_playback(arguments, &trace, error);
    arrput(session->traces, trace);
    return ok;
}

bool runner_session_prepare(RunnerSession *session, const Arguments *arguments, Error *error) {
    *session = (RunnerSession){0};
    ReplayOptions options;
    if (!replay_options_parse(arguments, &options, error))
        return false;
    session->options = options;
    setting_layers_warn(&options.layers);
    session->runner = (Runner){.device = options.device,
                               .frame_limit = options.frame_limit,
                               .warmup = options.warmup,
                               .hardware_raster = options.hardware_raster,
                               .parts.error = argument_given(arguments, "error")};
    bool ok = size_option_parse(arguments, "device-memory", &session->runner.memory_limit, error);
    for (size_t i = 0; ok && i < arguments->operand_count; i++)
        ok = add_trace(session, arguments, arguments->operands[i], error);
    return ok;
}

bool runner_session_read_cost_model(RunnerSession *session, const Arguments *arguments, Error *error) {
    CounterSet counters = counter_set_of(session->runner.parts);
    return cost_option_parse(arguments, &session->runner.cost_model, error) &&
           cost_model_extend(&session->runner.cost_model, &counters, error);
}

void runner_session_close(RunnerSession *session) {
    runner_close(&session->runner);
    setting_layers_free(&session->options.layers);
    for (size_t i = 0; i < arrlenu(session->traces); i++)
        what_ifs_finish(session->traces[i].what_ifs, session->traces[i].path);
    arrfree(session->traces);
}
