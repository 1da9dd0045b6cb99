#include "base/system.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

const char *environment_variable(const char *name) {
    return getenv(name);
}

uint64_t system_memory_bytes(void) {
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

bool stream_is_terminal(FILE *stream) {
    return isatty(fileno(stream));
}

void survive_file_size_limit(void) {
    signal(SIGXFSZ, SIG_IGN);
}

ProgramEnd program_run(const char *const *arguments, const MemoryFile streams[STANDARD_STREAMS]) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < STANDARD_STREAMS; i++)
        posix_spawn_file_actions_adddup2(&actions, streams[i].descriptor, i);
    pid_t child;
    int failure = posix_spawnp(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure) {
        errno = failure;
        return PROGRAM_NOT_STARTED;
    }
    int status = 0;
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) != child || !WIFEXITED(status))
        return PROGRAM_KILLED;
    return WEXITSTATUS(status) == 0 ? PROGRAM_SUCCEEDED : PROGRAM_FAILED;
}
