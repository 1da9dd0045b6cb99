// --help, printed from the command tables.
#pragma once

#include "cli/command.h"

// Ends with NULL.
extern const Command *const all_commands[];

void help_print_overview(void);
void help_print_command(const Command *command);
