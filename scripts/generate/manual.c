// The commands' reference, as Markdown and as roff. Options that many commands share are described once.
#include "commands.h"

#include "base/memory.h"
#include "cli/help.h"
#include "cli/replay_options.h"

#include <string.h>

typedef struct {
    const char *title;
    const Option *options;
} SharedOptions;

static const SharedOptions shared[] = {
    {"Setting options", setting_options},
    {"Playback options", playback_options},
    {"Scene options", model_options},
};

typedef struct {
    void (*heading)(const char *title);
    void (*prose)(const char *text);
    void (*verbatim)(const char *text);
    void (*link)(const char *title);
    void (*option)(const char *spelling, const char *help);
    const char *before_options, *paragraph_break;
} Markup;

static void markdown_heading(const char *title) {
    printf("## %s\n", title);
}

// Only `code` is markup in the tables' texts.
static void markdown_prose(const char *text) {
    for (bool code = false; *text; text++) {
        code ^= *text == '`';
        if (*text == '|' || (!code && strchr("*<[", *text)))
            putchar('\\');
        putchar(*text);
    }
}

static void markdown_verbatim(const char *text) {
    printf("\n```text\n%s\n```\n", text);
}

static void markdown_link(const char *title) {
    printf("[%c%s](#", title[0] | ' ', title + 1);
    for (; *title; title++)
        putchar(*title == ' ' ? '-' : *title | ' ');
    putchar(')');
}

static void markdown_option(const char *spelling, const char *help) {
    char *row = format_text("`%s`", spelling);
    fputs("| ", stdout);
    markdown_prose(row);
    fputs(" | ", stdout);
    markdown_prose(help);
    puts(" |");
    free(row);
}

static void roff_prose(const char *text) {
    for (const char *c = text; *c; c++) {
        const char *escape = *c == '-' ? "\\-" : *c == '\\' ? "\\e" : *c == '\'' ? "\\(aq" : *c == '`' ? "" : NULL;
        if (*c == '.' && (c == text || c[-1] == '\n'))
            fputs("\\&", stdout);
        if (escape)
            fputs(escape, stdout);
        else
            putchar(*c);
    }
}

static void roff_heading(const char *title) {
    printf(".SS %s\n", title);
}

static void roff_verbatim(const char *text) {
    puts(".PP\n.RS 4\n.EX");
    roff_prose(text);
    puts("\n.EE\n.RE");
}

static void roff_link(const char *title) {
    printf("\\fB%s\\fR", title);
}

static void roff_option(const char *spelling, const char *help) {
    fputs(".TP\n\\fB", stdout);
    roff_prose(spelling);
    puts("\\fR");
    roff_prose(help);
    putchar('\n');
}

static void print_paragraph(const Markup *markup, const char *text) {
    fputs(markup->paragraph_break, stdout);
    markup->prose(text);
    puts(text[strlen(text) - 1] == '.' ? "" : ".");
}

// `printed` counts the rows that the list has so far; returns the new count.
static size_t print_options(const Markup *markup, const Option *options, size_t printed) {
    for (const Option *option = options; option->name; option++) {
        if (printed++ == 0)
            fputs(markup->before_options, stdout);
        char *spelling = help_option_spelling(option);
        markup->option(spelling, option->help);
        free(spelling);
    }
    return printed;
}

static const char *shared_title(const Option *options) {
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        if (shared[i].options == options)
            return shared[i].title;
    return NULL;
}

static void print_command_options(const Markup *markup, const Command *command) {
    const char *titles[MAX_OPTION_TABLES];
    size_t title_count = 0, printed = 0;
    for (size_t i = 0; i < MAX_OPTION_TABLES && command->options[i]; i++) {
        if ((titles[title_count] = shared_title(command->options[i])))
            title_count++;
        else
            printed = print_options(markup, command->options[i], printed);
    }
    for (size_t i = 0; i < title_count; i++) {
        if (i == 0)
            printf("%sIt takes the ", markup->paragraph_break);
        markup->link(titles[i]);
        fputs(i + 1 == title_count ? ".\n" : i + 2 == title_count ? " and " : ", ", stdout);
    }
}

static void print_examples(const Markup *markup, const Command *command) {
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_text_stream(&text, &length);
    for (size_t i = 0; i < MAX_EXAMPLES && command->examples[i]; i++)
        fprintf(stream, "%s%s", i ? "\n" : "", command->examples[i]);
    fclose(stream);
    if (length)
        markup->verbatim(text);
    free(text);
}

static void print_command(const Markup *markup, const Command *command) {
    markup->heading(command->name);
    print_paragraph(markup, command->summary);
    char *usage = help_usage(command);
    markup->verbatim(usage);
    free(usage);
    // Indented lines are a table, which must not be filled.
    if (command->description && strstr(command->description, "\n "))
        markup->verbatim(command->description);
    else if (command->description)
        print_paragraph(markup, command->description);
    print_command_options(markup, command);
    print_examples(markup, command);
}

static void print_commands(const Markup *markup, const char *between) {
    for (const Command *const *command = all_commands; *command; command++) {
        print_command(markup, *command);
        fputs(between, stdout);
    }
    for (size_t i = 0; i < COUNT_OF(shared); i++) {
        fputs(i ? between : "", stdout);
        markup->heading(shared[i].title);
        print_options(markup, shared[i].options, 0);
    }
}

void print_commands_markdown(void) {
    puts("| Command | Job |\n|---|---|");
    for (const Command *const *command = all_commands; *command; command++)
        printf("| [`%s`](#%s) | %s |\n", (*command)->name, (*command)->name, (*command)->summary);
    putchar('\n');
    print_commands(&(Markup){markdown_heading, markdown_prose, markdown_verbatim, markdown_link, markdown_option,
                             "\n| Option | Meaning |\n|---|---|\n", "\n"},
                   "\n");
}

void print_commands_roff(void) {
    print_commands(&(Markup){roff_heading, roff_prose, roff_verbatim, roff_link, roff_option, "", ".PP\n"}, "");
}
