// What the command tables determine, printed to standard output.
#pragma once

void print_commands_markdown(void);
void print_commands_roff(void);
// For the completion scripts in packaging/: the arms of a `case` over the command's name, and the items of arrays.
void print_bash_cases(void);
void print_zsh_cases(void);
void print_zsh_commands(void);
void print_setting_words(void);
