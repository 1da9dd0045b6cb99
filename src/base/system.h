// What the process asks of the operating system, other than files and threads.
#pragma once

#include "base/memory_file.h"

#include <stdint.h>
#include <stdio.h>

// Opens the running program, even after its file is replaced.
#define OWN_PROGRAM_PATH "/proc/self/exe"

// NULL if it is not set. The text is the process's.
const char *environment_variable(const char *name);
// The machine's physical memory.
uint64_t system_memory_bytes(void);
bool stream_is_terminal(FILE *stream);
// From now on a limit on file size fails a write, as a full disk does, and no longer ends the process.
void survive_file_size_limit(void);

enum { STANDARD_STREAMS = 3 }; // input, output and error
typedef enum { PROGRAM_SUCCEEDED, PROGRAM_FAILED, PROGRAM_KILLED, PROGRAM_NOT_STARTED } ProgramEnd;

// Looks for arguments[0] on the PATH, runs it and waits. NULL ends the arguments. If it does not start, errno says why.
ProgramEnd program_run(const char *const *arguments, const MemoryFile streams[STANDARD_STREAMS]);
