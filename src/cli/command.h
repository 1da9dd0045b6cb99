// A command is one table, which drives parsing, checking and --help. To add one, define
// `const Command NAME_command` in cli/NAME.c and add a line to commands.def.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef enum {
    OPTION_FLAG,
    OPTION_TEXT,
    OPTION_INPUT,   // a path that no output may replace; operands are protected likewise
    OPTION_INTEGER, // from `min` to `max`
    OPTION_REAL,    // from `min` to `max`
    OPTION_CHOICE,  // `value` lists the choices as "a|b|c"
} OptionKind;

// Tables end with {0}.
typedef struct {
    const char *name; // without the dashes
    OptionKind kind;
    const char *value; // how --help shows the value
    const char *help;
    char letter;
    bool required;
    double min, max;
} Option;

typedef struct Arguments Arguments;

enum { MAX_OPTION_TABLES = 10, MAX_EXAMPLES = 6, ANY_NUMBER = 1 << 30 };

typedef struct {
    const char *name;
    const char *operands; // as --help shows them
    size_t min_operands, max_operands;
    const char *summary;                      // one line
    const char *description;                  // optional; wrapped by its author
    const Option *options[MAX_OPTION_TABLES]; // --json and --help are always there
    const char *examples[MAX_EXAMPLES];       // whole command lines
    // The error's status becomes the exit status: use fail_check() for a check that did not pass.
    bool (*run)(const Arguments *arguments, Error *error);
} Command;

#define COMMAND(name) extern const Command name##_command;
#include "cli/commands.def"
#undef COMMAND

typedef struct {
    const Option *option;
    const char *text;
    double number; // for a choice, its index
} GivenOption;

struct Arguments {
    const Command *command;
    const char **operands;
    size_t operand_count;
    GivenOption *given;
    bool json;
};

// `words` follow the command's name and must outlive the result. Free the result whether or not this fails.
bool arguments_parse(Arguments *arguments, const Command *command, char *const *words, size_t count, Error *error);
void arguments_free(Arguments *arguments);

// A command's options by index, then NULL.
const Option *command_option(const Command *command, size_t index);

// `name` must be in the command's tables. Of a repeated option these give the last.
bool argument_given(const Arguments *arguments, const char *name);
const char *argument_text(const Arguments *arguments, const char *name, const char *fallback);
int64_t argument_integer(const Arguments *arguments, const char *name, int64_t fallback); // or a choice's index
double argument_real(const Arguments *arguments, const char *name, double fallback);
// Each value of a repeated option by index, then NULL.
const char *argument_at(const Arguments *arguments, const char *name, size_t index);
