#include "base/memory.h"
#include "base/output_file.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/table.h"
#include "features/policy/code.h"
#include "features/policy/file.h"

#include <string.h>

// The shortest text that reads back as the same float.
static NumberText default_text(const DeclaredParameter *parameter) {
    NumberText text = number_text(parameter->initial);
    for (int digits = 1; parameter->type == PARAMETER_FLOAT && digits <= 9; digits++) {
        snprintf(text.text, sizeof text.text, "%.*g", digits, parameter->initial);
        if (strtof(text.text, NULL) == (float)parameter->initial)
            return number_text(strtod(text.text, NULL));
    }
    return text;
}

static char *summary_of(const ShippedPolicy *policy) {
    const char *line = policy->source + strspn(policy->source, "/ ");
    return format_text("%.*s", (int)strcspn(line, "\n"), line);
}

static void print_json(const ShippedPolicy *policies, bool with_source) {
    JsonWriter json = {.stream = stdout, .indented = true};
    json_begin_object(&json, NULL);
    json_begin_array(&json, "policies");
    for (size_t i = 0; i < arrlenu(policies); i++) {
        PolicyTraits traits = policy_traits(policies[i].code);
        char *summary = summary_of(&policies[i]);
        json_begin_object(&json, NULL);
        json_write_text(&json, "setting", setting_table[policy_setting(policies[i].kind)].name);
        json_write_text(&json, "name", policies[i].name);
        json_write_text(&json, "summary", summary);
        json_begin_object(&json, "parameters");
        for (size_t p = 0; p < traits.parameter_count; p++)
            json_write_number(&json, traits.parameters[p].name, strtod(default_text(&traits.parameters[p]).text, NULL));
        json_end_object(&json);
        if (with_source)
            json_write_text(&json, "source", policies[i].source);
        json_end_object(&json);
        free(summary);
    }
    json_end_array(&json);
    json_end_object(&json);
}

static void print_table(const ShippedPolicy *policies) {
    Table table = {.alignment = "l"};
    for (size_t i = 0; i < arrlenu(policies); i++) {
        const char *setting = setting_table[policy_setting(policies[i].kind)].name;
        PolicyTraits traits = policy_traits(policies[i].code);
        char *summary = summary_of(&policies[i]);
        table_row(&table, STYLE_PLAIN);
        table_cell(&table, "%s=%s", setting, policies[i].name);
        table_cell(&table, "%s", summary);
        for (size_t p = 0; p < traits.parameter_count; p++) {
            table_row(&table, STYLE_DIM);
            table_cell(&table, "  %s.%s=%s", setting, traits.parameters[p].name,
                       default_text(&traits.parameters[p]).text);
        }
        free(summary);
    }
    table_print(&table, stdout);
    table_free(&table);
}

static bool show_file(const Arguments *arguments, const char *path, const char *output, Error *error) {
    if (output && !text_ends_with(output, ".spv"))
        return fail_input(error, "the output's name must end with .spv, which is how a setting tells it from GLSL");
    uint32_t *words = policy_file_load(path, error);
    bool ok = words && (!output || output_save(output, words, arrlenu(words) * sizeof *words, error));
    Spirv code = {words, arrlenu(words)};
    ShippedPolicy *uses = NULL;
    for (PolicyKind kind = 0; ok && kind < POLICY_KINDS; kind++)
        if (policy_traits(code).judges[kind])
            arrput(uses, ((ShippedPolicy){kind, output ? output : path, code, ""}));
    if (ok && arguments->json)
        print_json(uses, false);
    else if (ok)
        print_table(uses);
    arrfree(uses);
    arrfree(words);
    return ok;
}

static bool show_shipped(const Arguments *arguments, const char *name, Error *error) {
    size_t count;
    const ShippedPolicy *shipped = policies_shipped(&count);
    ShippedPolicy *chosen = NULL;
    Nearest nearest = {.wanted = name};
    for (size_t i = 0; i < count; i++) {
        if (!name || strcasecmp(name, shipped[i].name) == 0)
            arrput(chosen, shipped[i]);
        else
            nearest_offer(&nearest, shipped[i].name);
    }
    if (!chosen)
        return fail_input(error, "'%s' is neither a policy nor a .glsl or .spv file%s", name,
                          suggestion(nearest.best).text);
    if (arguments->json)
        print_json(chosen, name != NULL);
    else if (name)
        fputs(chosen->source, stdout);
    else
        print_table(chosen);
    arrfree(chosen);
    return true;
}

static bool run_policies(const Arguments *arguments, Error *error) {
    const char *name = arguments->operand_count ? arguments->operands[0] : NULL;
    const char *output = argument_text(arguments, "output", NULL);
    if (name && setting_text_is_file(name))
        return show_file(arguments, name, output, error);
    return output ? fail_input(error, "--output needs a .glsl file to compile") : show_shipped(arguments, name, error);
}

static const Option options[] = {
    {"output", OPTION_TEXT, "FILE.spv", "Save the compiled policy, for a machine without glslc", .letter = 'o'},
    {0},
};

const Command policies_command = {
    .name = "policies",
    .operands = "[NAME|FILE]",
    .max_operands = 1,
    .summary = "List the cache policies, print one's source, or check and compile your own",
    .options = {options},
    .examples = {"vsmsim policies", "vsmsim policies cost > my.glsl", "vsmsim policies my.glsl -o my.spv"},
    .run = run_policies,
};
