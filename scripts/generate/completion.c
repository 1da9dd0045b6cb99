// The parts of the shells' completion scripts that list commands, options and values.
#include "commands.h"

#include "base/memory.h"
#include "base/text.h"
#include "cli/help.h"
#include "settings/names.h"
#include "settings/tiers.h"

#include <string.h>

// Judged by how --help shows the value.
static bool takes_path(const Option *option) {
    static const char *const hints[] = {"FILE", "DIR", "TRACE", "STATS"};
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (strstr(option->value, hints[i]))
            return true;
    return option->kind == OPTION_INPUT;
}

static bool takes_setting(const Option *option) {
    return text_starts_with(option->value, "NAME=");
}

// The values that are known beforehand, with spaces between.
static void print_values(const Option *option, FILE *stream) {
    if (option->kind == OPTION_CHOICE)
        for (const char *c = option->value; *c; c++)
            fputc(*c == '|' ? ' ' : *c, stream);
    for (int tier = 0; text_equal(option->value, "TIER") && tier < TIER_COUNT; tier++)
        fprintf(stream, "%s%s", tier ? " " : "", tier_names[tier]);
}

void print_setting_words(void) {
    for (const SettingInfo *info = setting_table; info < setting_table + SETTING_COUNT; info++)
        printf("    %s\n", setting_name_short(info->name));
}

static void print_bash_value_case(const Option *option) {
    printf("        --%s", option->name);
    if (option->letter)
        printf(" | -%c", option->letter);
    if (takes_setting(option)) {
        puts(") kind=setting ;;");
        return;
    }
    fputs(") kind=value words='", stdout);
    print_values(option, stdout);
    puts("' ;;");
}

void print_bash_cases(void) {
    fputs("    '' | help) kind=value words='", stdout);
    for (const Command *const *command = all_commands; *command; command++)
        printf("%s ", (*command)->name);
    puts("help --help --version' ;;");
    for (const Command *const *command = all_commands; *command; command++) {
        const Option *option = NULL;
        printf("    %s)\n        options='", (*command)->name);
        for (size_t i = 0; (option = command_option(*command, i)); i++)
            printf("%s--%s", i ? " " : "", option->name);
        puts("'\n        case $previous in");
        for (size_t i = 0; (option = command_option(*command, i)); i++)
            if (option->value && !takes_path(option))
                print_bash_value_case(option);
        puts("        esac\n        ;;");
    }
}

static void write_zsh_field(FILE *stream, const char *text) {
    for (; *text; text++)
        fprintf(stream, "%s%c", strchr("[]:\\", *text) ? "\\" : "", *text);
}

// One argument of _arguments. Any option may be repeated.
static void print_zsh_option(const Option *option, const char *spelling) {
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_text_stream(&text, &length);
    fprintf(stream, "*%s%s[", spelling, !option->value ? "" : spelling[1] == '-' ? "=" : "+");
    write_zsh_field(stream, option->help);
    fputc(']', stream);
    if (option->value) {
        fputc(':', stream);
        write_zsh_field(stream, option->value);
        if (takes_path(option) || takes_setting(option)) {
            fputs(takes_path(option) ? ":_files" : ":_vsmsim_setting", stream);
        } else {
            fputs(":(", stream);
            print_values(option, stream);
            fputc(')', stream);
        }
    }
    fclose(stream);
    fputs("        ", stdout);
    text_write(stdout, text, ESCAPE_SHELL);
    putchar('\n');
    free(text);
}

void print_zsh_cases(void) {
    for (const Command *const *command = all_commands; *command; command++) {
        printf("%s)\n    specs=(\n", (*command)->name);
        const Option *option = NULL;
        for (size_t i = 0; (option = command_option(*command, i)); i++) {
            char *spelling = format_text("--%s", option->name);
            print_zsh_option(option, spelling);
            if (option->letter)
                print_zsh_option(option, (char[]){'-', option->letter, '\0'});
            free(spelling);
        }
        puts("    )\n    ;;");
    }
}

void print_zsh_commands(void) {
    for (const Command *const *command = all_commands; *command; command++) {
        printf("    %s:", (*command)->name);
        text_write(stdout, (*command)->summary, ESCAPE_SHELL);
        putchar('\n');
    }
}
