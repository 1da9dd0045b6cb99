// What the commands that replay several traces under several configurations share.
#pragma once

#include "cli/replay_options.h"
#include "run/sweep/runner.h"

// --device-memory.
extern const Option runner_options[];

typedef struct {
    ReplayOptions options;
    PlaybackOptions *traces; // stb_ds: the operands, each once
    Runner runner;           // a command adds its own parts
} RunnerSession;

// Call runner_session_close() whether or not this succeeds.
bool runner_session_prepare(RunnerSession *session, const Arguments *arguments, Error *error);
void runner_session_close(RunnerSession *session);

// Reads --cost-model into the runner, once its parts are set.
bool runner_session_read_cost_model(RunnerSession *session, const Arguments *arguments, Error *error);

// Reads an option such as 256M or 1.5GiB, in powers of 1,024. Leaves `bytes` alone if it was not given.
bool size_option_parse(const Arguments *arguments, const char *name, uint64_t *bytes, Error *error);
