#include "support/explained.h"

const cJSON *entry(const cJSON *result, const char *list, const char *key, const char *value) {
    for (const cJSON *item = json_at(result, list)->child; item; item = item->next)
        if (strcmp(text_at(item, key), value) == 0)
            return item;
    return NULL;
}

double figure(const cJSON *result, const char *list, const char *id, const char *name) {
    const cJSON *row = entry(result, list, "id", id);
    return row && json_at(row, name) ? number_at(row, name) : 0;
}

const cJSON *finding(const cJSON *result, const char *kind) {
    const cJSON *found = entry(result, "findings", "kind", kind);
    assert_non_null(found);
    return found;
}

double sum(const cJSON *result, const char *list, const char *name) {
    double total = 0;
    for (const cJSON *item = json_at(result, list)->child; item; item = item->next)
        total += name ? number_at(item, name) : item->valuedouble;
    return total;
}

const cJSON *cure_with(const cJSON *found, const char *part) {
    if (strstr(text_at(found, "options"), part))
        return found;
    for (const cJSON *cure = json_at(found, "alternatives")->child; cure; cure = cure->next)
        if (strstr(text_at(cure, "options"), part))
            return cure;
    return NULL;
}
