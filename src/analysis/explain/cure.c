#include "analysis/explain/cure.h"

#include "analysis/explain/patterns.h"
#include "base/memory.h"
#include "base/text.h"

Cure cure_by_hand(char *text) {
    return (Cure){.text = text};
}

void cure_add_setting(Cure *cure, SettingId id, const char *value) {
    arrput(cure->arguments, format_text("%s=%s", setting_table[id].name, value));
}

Cure cure_by_setting(char *text, SettingId id, const char *value) {
    Cure cure = cure_by_hand(text);
    cure.option = CURE_SET;
    cure_add_setting(&cure, id, value);
    return cure;
}

// A pattern is held against ids and groups alike. A ledger keeps each name once, so its address stands for it.
static const char **names_to_spare(const char **wanted, const Ledger *members, const Ledger *groups) {
    struct {
        uintptr_t key;
    } *chosen = NULL;
    for (size_t i = 0; i < arrlenu(wanted); i++)
        hmputs(chosen, (typeof(*chosen)){(uintptr_t)wanted[i]});
    const char **others = NULL;
    const Ledger *ledgers[] = {members, groups};
    for (size_t n = 0; n < COUNT_OF(ledgers); n++) {
        for (size_t i = 0; i < shlenu(ledgers[n]->names); i++) {
            uintptr_t name = (uintptr_t)ledgers[n]->names[i].key, group = (uintptr_t)ledgers[n]->names[i].group;
            if (hmgeti(chosen, name) < 0 && hmgeti(chosen, group) < 0)
                arrput(others, ledgers[n]->names[i].key);
        }
    }
    hmfree(chosen);
    return others;
}

Cure cure_by_fields(char *text, const Account *const *chosen, const Ledger *members, const Ledger *groups,
                    const char *fields) {
    Cure cure = cure_by_hand(text);
    cure.option = members->of_lights ? CURE_LIGHTS : CURE_INSTANCES;
    const char **wanted = NULL;
    for (size_t i = 0; i < arrlenu(chosen); i++)
        arrput(wanted, chosen[i]->id);
    const char **others = arrlenu(wanted) > 1 ? names_to_spare(wanted, members, groups) : NULL;
    char **patterns = patterns_for(wanted, others);
    for (size_t i = 0; i < arrlenu(patterns); i++)
        arrput(cure.arguments, format_text("%s:%s", patterns[i], fields));
    texts_free(patterns);
    arrfree(others);
    arrfree(wanted);
    return cure;
}

void cure_free(Cure *cure) {
    free(cure->text);
    texts_free(cure->arguments);
}

char *cure_command_line(const Cure *cure) {
    static const char *const options[] = {[CURE_SET] = "set", [CURE_INSTANCES] = "instances", [CURE_LIGHTS] = "lights"};
    char *line = NULL;
    size_t length = 0;
    FILE *stream = open_text_stream(&line, &length);
    for (size_t i = 0; i < arrlenu(cure->arguments); i++) {
        fprintf(stream, "%s--%s ", i ? " " : "", options[cure->option]);
        text_write(stream, cure->arguments[i], ESCAPE_SHELL);
    }
    fclose(stream);
    return line;
}
