#include "cli/command.h"

#include "base/memory.h"
#include "base/output_file.h"
#include "base/text.h"

#include <assert.h>
#include <math.h>
#include <string.h>

static const Option universal_options[] = {
    {"json", OPTION_FLAG, .help = "Print the result as one JSON document"},
    {"help", OPTION_FLAG, .help = "Print this help", .letter = 'h'},
    {0},
};

const Option *command_option(const Command *command, size_t index) {
    for (size_t table = 0; table <= MAX_OPTION_TABLES; table++) {
        const Option *option = table < MAX_OPTION_TABLES ? command->options[table] : universal_options;
        for (; option && option->name; option++)
            if (index-- == 0)
                return option;
    }
    return NULL;
}

static const Option *find_by_name(const Command *command, const char *name, size_t length) {
    const Option *option = NULL;
    for (size_t i = 0; (option = command_option(command, i)); i++)
        if (strlen(option->name) == length && strncmp(option->name, name, length) == 0)
            break;
    return option;
}

// Reads --name, --name=value, -x or -xvalue.
static GivenOption recognize(const Command *command, const char *word) {
    if (word[1] == '-') {
        const char *end = strchrnul(word, '=');
        return (GivenOption){find_by_name(command, word + 2, (size_t)(end - word - 2)), *end ? end + 1 : NULL, 0};
    }
    const Option *option = NULL;
    for (size_t i = 0; (option = command_option(command, i)); i++)
        if (option->letter == word[1])
            break;
    return (GivenOption){option, word[2] ? word + 2 : NULL, 0};
}

static bool fail_unknown(const Command *command, const char *word, Error *error) {
    char *name = copy_text(word + strspn(word, "-"));
    *strchrnul(name, '=') = '\0';
    Nearest nearest = {.wanted = name};
    for (size_t i = 0; command_option(command, i); i++)
        nearest_offer(&nearest, command_option(command, i)->name);
    free(name);
    if (nearest.best)
        return fail_input(error, "%s has no option %s; did you mean --%s?", command->name, word, nearest.best);
    return fail_input(error, "%s has no option %s; see vsmsim %s --help", command->name, word, command->name);
}

static bool parse_choice(GivenOption *given, Error *error) {
    for (const char *choice = given->option->value; *choice; given->number++) {
        size_t length = strcspn(choice, "|");
        if (strlen(given->text) == length && strncasecmp(choice, given->text, length) == 0)
            return true;
        choice += length + (choice[length] == '|');
    }
    return fail_input(error, "--%s takes %s, not '%s'", given->option->name, given->option->value, given->text);
}

static bool parse_number(GivenOption *given, Error *error) {
    const Option *option = given->option;
    bool whole = option->kind == OPTION_INTEGER;
    if (text_to_number(given->text, &given->number) && given->number >= option->min && given->number <= option->max &&
        (!whole || given->number == floor(given->number)))
        return true;
    return fail_input(error, "--%s takes a %snumber from %s to %s, not '%s'", option->name, whole ? "whole " : "",
                      number_text(option->min).text, number_text(option->max).text, given->text);
}

static bool parse_value(GivenOption *given, Error *error) {
    const Option *option = given->option;
    if (option->kind == OPTION_FLAG)
        return !given->text || fail_input(error, "--%s takes no value", option->name);
    if (!given->text)
        return fail_input(error, "--%s needs a value: %s", option->name, option->value);
    if (option->kind == OPTION_INPUT)
        output_protect(given->text);
    if (option->kind == OPTION_CHOICE)
        return parse_choice(given, error);
    return (option->kind != OPTION_INTEGER && option->kind != OPTION_REAL) || parse_number(given, error);
}

static bool check_complete(const Arguments *arguments, Error *error) {
    const Command *command = arguments->command;
    if (arguments->operand_count < command->min_operands)
        return fail_input(error, "%s needs %s; see vsmsim %s --help", command->name, command->operands, command->name);
    if (arguments->operand_count > command->max_operands)
        return fail_input(error, "unexpected argument '%s'; see vsmsim %s --help",
                          arguments->operands[command->max_operands], command->name);
    const Option *option = NULL;
    for (size_t i = 0; (option = command_option(command, i)); i++)
        if (option->required && !argument_given(arguments, option->name))
            return fail_input(error, "%s needs --%s %s", command->name, option->name, option->value);
    return true;
}

bool arguments_parse(Arguments *arguments, const Command *command, char *const *words, size_t count, Error *error) {
    *arguments = (Arguments){.command = command, .operands = NEW_ARRAY(const char *, count + 1)};
    bool options_ended = false;
    for (size_t i = 0; i < count; i++) {
        const char *word = words[i];
        if (options_ended || word[0] != '-' || word[1] == '\0') {
            arguments->operands[arguments->operand_count++] = word;
            output_protect(word);
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else {
            GivenOption given = recognize(command, word);
            if (!given.option)
                return fail_unknown(command, word, error);
            if (given.option->kind != OPTION_FLAG && !given.text && i + 1 < count &&
                !text_starts_with(words[i + 1], "--"))
                given.text = words[++i];
            if (!parse_value(&given, error))
                return false;
            arrput(arguments->given, given);
        }
    }
    arguments->json = argument_given(arguments, "json");
    return argument_given(arguments, "help") || check_complete(arguments, error);
}

void arguments_free(Arguments *arguments) {
    free(arguments->operands);
    arrfree(arguments->given);
}

static const GivenOption *last_given(const Arguments *arguments, const char *name) {
    assert(find_by_name(arguments->command, name, strlen(name)));
    for (size_t i = arrlenu(arguments->given); i-- > 0;)
        if (strcmp(arguments->given[i].option->name, name) == 0)
            return &arguments->given[i];
    return NULL;
}

bool argument_given(const Arguments *arguments, const char *name) {
    return last_given(arguments, name) != NULL;
}

const char *argument_text(const Arguments *arguments, const char *name, const char *fallback) {
    const GivenOption *given = last_given(arguments, name);
    return given ? given->text : fallback;
}

int64_t argument_integer(const Arguments *arguments, const char *name, int64_t fallback) {
    const GivenOption *given = last_given(arguments, name);
    return given ? (int64_t)given->number : fallback;
}

double argument_real(const Arguments *arguments, const char *name, double fallback) {
    const GivenOption *given = last_given(arguments, name);
    return given ? given->number : fallback;
}

const char *argument_at(const Arguments *arguments, const char *name, size_t index) {
    assert(find_by_name(arguments->command, name, strlen(name)));
    for (size_t i = 0; i < arrlenu(arguments->given); i++)
        if (strcmp(arguments->given[i].option->name, name) == 0 && index-- == 0)
            return arguments->given[i].text;
    return NULL;
}
