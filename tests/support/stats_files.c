#include "support/stats_files.h"

#include "support/testing.h"

#include <stdio.h>

const char *stats_file(const char *name, MadeUpRun run) {
    const char *path = scratch_file(name, "");
    remove(path);
    Error error;
    Settings settings = settings_defaults();
    assert_true(!run.setting || settings_assign(&settings, run.setting, run.value, &error));
    StatsOptions options = {path, "made-up.jsonl", "no device", {640, 360}, .settings = &settings, .parts = run.parts};
    StatsWriter *writer = stats_writer_open(&options, &error);
    assert_non_null(writer);
    for (uint64_t i = 0; i < run.frames; i++) {
        FrameStats frame = {.frame = run.first_frame + (int64_t)i};
        if (run.fill)
            run.fill(&frame);
        assert_true(stats_writer_add(writer, &frame, &error));
    }
    Summary summary;
    run.end.setup = run_setup_of(&settings, options.resolution);
    assert_int_equal(stats_writer_close(writer, run.end, &summary, &error), run.end.outcome != RUN_FAILED);
    return path;
}

bool matches_stats_schema(const char *command) {
    const char *check = "import json, sys, jsonschema\n"
                        "schema = json.load(open(sys.argv[1]))\n"
                        "jsonschema.Draft202012Validator.check_schema(schema)\n"
                        "valid = [jsonschema.Draft202012Validator(schema).is_valid(json.loads(l)) for l in sys.stdin]\n"
                        "print(len(valid) > 0 and all(valid))";
    return strcmp(shell_ok("%s | $PYTHON -c '%s' schemas/stats.schema.json", command, check), "True\n") == 0;
}
