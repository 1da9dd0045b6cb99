#include "cli/help.h"

#include "base/memory.h"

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

char *help_option_spelling(const Option *option) {
    char letter[] = {'-', option->letter, ',', ' ', '\0'};
    return format_text("%s--%s%s%s", option->letter ? letter : "", option->name, option->value ? " " : "",
                       option->value ? option->value : "");
}

char *help_usage(const Command *command) {
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_text_stream(&text, &length);
    fprintf(stream, "vsmsim %s", command->name);
    if (command->operands && *command->operands)
        fprintf(stream, " %s", command->operands);
    const Option *option = NULL;
    for (size_t i = 0; (option = command_option(command, i)); i++)
        if (option->required)
            fprintf(stream, " --%s %s", option->name, option->value);
    fputs(" [OPTIONS]", stream);
    fclose(stream);
    return text;
}

static void print_option(const Option *option) {
    char *spelling = help_option_spelling(option);
    print_wrapped(option->help, printf("  %s", spelling));
    free(spelling);
}

void help_print_command(const Command *command) {
    char *usage = help_usage(command);
    printf("%s\n\nUsage: %s\n", command->summary, usage);
    free(usage);
    if (command->description)
        printf("\n%s\n", command->description);
    puts("\nOptions:");
    const Option *option = NULL;
    for (size_t i = 0; (option = command_option(command, i)); i++)
        print_option(option);
    for (size_t i = 0; i < MAX_EXAMPLES && command->examples[i]; i++)
        printf("%s  %s\n", i == 0 ? "\nExamples:\n" : "", command->examples[i]);
}
