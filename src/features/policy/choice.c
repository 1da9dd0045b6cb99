#include "features/policy/choice.h"

#include "base/memory.h"
#include "base/text.h"
#include "features/policy/file.h"

#include <string.h>

struct LoadedPolicy {
    char *path;
    uint32_t *words;
};

void policy_library_free(PolicyLibrary *library) {
    for (size_t i = 0; i < arrlenu(library->files); i++) {
        free(library->files[i].path);
        arrfree(library->files[i].words);
    }
    arrfree(library->files);
    texts_free(library->warnings);
}

// Takes over `text`.
static void warn_once(PolicyLibrary *library, char *text) {
    for (size_t i = 0; i < arrlenu(library->warnings); i++) {
        if (strcmp(library->warnings[i], text) == 0) {
            free(text);
            return;
        }
    }
    if (!library->silent)
        warning("%s", text);
    arrput(library->warnings, text);
}

static Spirv load_file(PolicyLibrary *library, const char *path, Error *error) {
    for (size_t i = 0; i < arrlenu(library->files); i++)
        if (strcmp(library->files[i].path, path) == 0)
            return (Spirv){library->files[i].words, arrlenu(library->files[i].words)};
    uint32_t *words = policy_file_load(path, error);
    if (words)
        arrput(library->files, ((struct LoadedPolicy){copy_text(path), words}));
    return (Spirv){words, arrlenu(words)};
}

static Spirv find_shipped(PolicyKind kind, const char *name, Error *error) {
    const ShippedPolicy *found = policy_find_shipped(kind, name);
    if (found)
        return found->code;
    size_t count;
    const ShippedPolicy *shipped = policies_shipped(&count);
    Nearest nearest = {.wanted = name};
    for (size_t i = 0; i < count; i++)
        if (shipped[i].kind == kind)
            nearest_offer(&nearest, shipped[i].name);
    error_set(error, STATUS_BAD_INPUT,
              "%s takes a .glsl or .spv file, or a name that `vsmsim policies` lists, not '%s'%s",
              setting_table[policy_setting(kind)].name, name, suggestion(nearest.best).text);
    return (Spirv){0};
}

static bool is_shipped_parameter(PolicyKind kind, const char *name) {
    size_t count;
    const ShippedPolicy *shipped = policies_shipped(&count);
    for (size_t i = 0; i < count; i++) {
        PolicyTraits traits = policy_traits(shipped[i].code);
        if (shipped[i].kind == kind && policy_find_parameter(&traits, name))
            return true;
    }
    return false;
}

// A sweep over policies gives each the parameters of the others, so only a name that none has is a mistake.
static bool pass_over(PolicyLibrary *library, PolicyKind kind, const char *policy, const PolicyTraits *traits,
                      const char *name, Error *error) {
    const char *setting = setting_table[policy_setting(kind)].name;
    Nearest nearest = {.wanted = name};
    for (size_t i = 0; i < traits->parameter_count; i++)
        nearest_offer(&nearest, traits->parameters[i].name);
    if (nearest.best || !is_shipped_parameter(kind, name))
        return fail_input(error, "%s.%s: %s has no such parameter%s", setting, name, policy,
                          suggestion(nearest.best).text);
    warn_once(library, format_text("%s.%s has no effect on %s", setting, name, policy));
    return true;
}

static bool set_parameters(uint32_t *words, PolicyLibrary *library, PolicyKind kind, const PolicyTraits *traits,
                           const Settings *settings, Error *error) {
    SettingId setting = policy_setting(kind);
    size_t count;
    const PolicyParameter *given = settings_parameters(settings, setting, &count);
    for (size_t i = 0; i < count; i++) {
        const DeclaredParameter *declared = policy_find_parameter(traits, given[i].name);
        if (!declared && !pass_over(library, kind, settings_text(settings, setting), traits, given[i].name, error))
            return false;
        if (declared && !policy_set_parameter(words, declared, given[i].value, error))
            return fail_within(error, "%s.%s", setting_table[setting].name, given[i].name);
    }
    return true;
}

static Spirv find_code(PolicyLibrary *library, PolicyKind kind, const Settings *settings, Error *error) {
    const char *name = settings_text(settings, policy_setting(kind));
    return setting_text_is_file(name) ? load_file(library, name, error) : find_shipped(kind, name, error);
}

static bool is_engines(PolicyKind kind, const Settings *settings) {
    return strcasecmp(settings_text(settings, policy_setting(kind)), setting_table[policy_setting(kind)].initial) == 0;
}

static PolicyNeeds needs_of(PolicyLibrary *library, PolicyKind kind, const Settings *settings) {
    Spirv code = is_engines(kind, settings) ? (Spirv){0} : find_code(library, kind, settings, &(Error){0});
    return code.words ? policy_needs(code, kind) : (PolicyNeeds){0};
}

bool policies_read_costs(PolicyLibrary *library, const Settings *settings) {
    return needs_of(library, POLICY_LIGHT, settings).drawing || needs_of(library, POLICY_RESOLUTION, settings).drawing;
}

bool policies_foresee(PolicyLibrary *library, const Settings *settings) {
    return needs_of(library, POLICY_EVICTION, settings).future ||
           needs_of(library, POLICY_INVALIDATION, settings).future;
}

bool policies_check_future(PolicyLibrary *library, const Settings *settings, Error *error) {
    return !policies_read_costs(library, settings) || !policies_foresee(library, settings) ||
           fail_input(error, "a policy that knows the future, such as optimal, cannot run with a light or resolution "
                             "policy that reads costs, since the requests then depend on what it keeps");
}

bool policy_choose(PolicyKernel *kernel, PolicyLibrary *library, PolicyKind kind, const Settings *settings, Gpu *gpu,
                   Error *error) {
    const SettingInfo *setting = &setting_table[policy_setting(kind)];
    const char *name = settings_text(settings, policy_setting(kind));
    Spirv code = find_code(library, kind, settings, error);
    if (!code.words)
        return false;
    PolicyTraits traits = policy_traits(code);
    if (!traits.judges[kind])
        return fail_input(error, "%s: a policy for %s must define %s", name, setting->name,
                          policy_kinds[kind].function);
    if (is_engines(kind, settings) && kind == POLICY_INVALIDATION &&
        settings_int(settings, SETTING_SIM_INVALIDATION_BUDGET) >= 0)
        warn_once(library, format_text("sim.InvalidationBudget has no effect while %s is %s", setting->name, name));

    uint32_t *words = memcpy(NEW_ARRAY(uint32_t, code.count), code.words, code.count * sizeof *words);
    bool ok = set_parameters(words, library, kind, &traits, settings, error);
    *kernel = (PolicyKernel){0};
    if (ok && gpu && !is_engines(kind, settings))
        *kernel = (PolicyKernel){gpu_keep_code(gpu, (Spirv){words, code.count}), policy_needs(code, kind),
                                 traits.sets_global_bias};
    free(words);
    return ok;
}
