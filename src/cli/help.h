// --help, printed from the command tables.
#pragma once

#include "cli/command.h"

// Ends with NULL.
extern const Command *const all_commands[];

void help_print_overview(void);
void help_print_command(const Command *command);
// Such as "-o, --output FILE" and "vsmsim run TRACE [OPTIONS]". The caller frees the results.
char *help_option_spelling(const Option *option);
char *help_usage(const Command *command);
