#include "base/interrupt.h"
#include "base/system.h"
#include "base/text.h"
#include "cli/help.h"

#include <errno.h>
#include <string.h>

static const Command *find_command(const char *name, Error *error) {
    Nearest nearest = {.wanted = name};
    for (const Command *const *command = all_commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0)
            return *command;
        nearest_offer(&nearest, (*command)->name);
    }
    error_set(error, STATUS_BAD_INPUT, "unknown command '%s'%s", name,
              nearest.best ? suggestion(nearest.best).text : "; see vsmsim --help");
    return NULL;
}

static bool run_with(const Command *command, char *const *words, size_t count, Error *error) {
    Arguments arguments;
    bool ok = arguments_parse(&arguments, command, words, count, error);
    if (ok && argument_given(&arguments, "help"))
        help_print_command(command);
    else if (ok)
        ok = command->run(&arguments, error);
    if (!interrupt_requested()) // a slow call may still be reading them
        arguments_free(&arguments);
    return ok;
}

static bool dispatch(char *const *words, size_t count, Error *error) {
    if (count == 0) {
        help_print_overview();
        return fail_input(error, "name a command");
    }
    if (strcmp(words[0], "--version") == 0) {
        puts("vsmsim " VSMSIM_VERSION);
        return true;
    }
    bool help = strcmp(words[0], "help") == 0 || strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0;
    if (help && count == 1) {
        help_print_overview();
        return true;
    }
    const Command *command = find_command(words[help], error);
    if (command && help)
        help_print_command(command);
    return command && (help || run_with(command, words + 1, count - 1, error));
}

int main(int argc, char **argv) {
    survive_file_size_limit();
    Error error = {0};
    bool ok = dispatch(argv + 1, (size_t)argc - 1, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && ok)
        ok = fail_system(&error, "cannot write standard output: %s", strerror(errno));
    if (!ok)
        error_print(&error);
    interrupt_resume();
    return ok ? STATUS_OK : (int)error.status;
}
