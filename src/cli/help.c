#include "cli/help.h"

#include <stdio.h>
#include <string.h>

enum { HELP_COLUMN = 28, LINE_WIDTH = 100 };

const Command *const all_commands[] = {
#define COMMAND(name) &name##_command,
#include "cli/commands.def"
#undef COMMAND
    NULL,
};

void help_print_overview(void) {
    puts("vsmsim replays camera and scene traces through a Virtual Shadow Map pipeline and reports on its pages.\n\n"
         "Usage: vsmsim COMMAND [ARGUMENTS]\n\nCommands:");
    for (const Command *const *command = all_commands; *command; command++)
        printf("  %-10s%s\n", (*command)->name, (*command)->summary);
    puts("\n`vsmsim COMMAND --help` gives options and examples, and `vsmsim --version` the version.\n"
         "Exit status: 0 success, 1 a check failed, 2 bad usage or input, 3 the device or the disk failed.");
}

// Continues a line that has reached `column`.
static void print_wrapped(const char *text, int column) {
    bool fresh_line = column > HELP_COLUMN - 2;
    while (*text) {
        int length = (int)strcspn(text, " ");
        if (fresh_line || column + 1 + length > LINE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column += printf("%*s%.*s", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "", length, text);
        text += length + (text[length] == ' ');
        fresh_line = false;
    }
    putchar('\n');
}

static void print_option(const Option *option) {
    int column = option->letter ? printf("  -%c, --%s", option->letter, option->name) : printf("  --%s", option->name);
    if (option->value)
        column += printf(" %s", option->value);
    print_wrapped(option->help, column);
}

void help_print_command(const Command *command) {
    printf("%s\n\nUsage: vsmsim %s", command->summary, command->name);
    if (command->operands)
        printf(" %s", command->operands);
    const Option *option = NULL;
    for (size_t i = 0; (option = command_option(command, i)); i++)
        if (option->required)
            printf(" --%s %s", option->name, option->value);
    puts(" [OPTIONS]");
    if (command->description)
        printf("\n%s\n", command->description);
    puts("\nOptions:");
    for (size_t i = 0; (option = command_option(command, i)); i++)
        print_option(option);
    for (size_t i = 0; i < MAX_EXAMPLES && command->examples[i]; i++)
        printf("%s  %s\n", i == 0 ? "\nExamples:\n" : "", command->examples[i]);
}
