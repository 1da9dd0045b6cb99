#include "run/tune/tune.h"

#include "base/memory.h"
#include "run/tune/lossless.h"
#include "run/tune/tradeoff.h"
#include "stats/run_list.h"

#include <string.h>

void tuning_free(Tuning *tuning) {
    for (size_t i = 0; i < arrlenu(tuning->trials); i++) {
        cJSON_Delete(tuning->trials[i]->settings);
        free(tuning->trials[i]->qualities);
        free(tuning->trials[i]);
    }
    arrfree(tuning->trials);
    arrfree(tuning->front);
}

bool tune(const TunePlan *plan, Runner *runner, Tuning *tuning, Error *error) {
    *tuning = (Tuning){0};
    runner->revisits_traces = true;
    Search search = {.plan = plan, .runner = runner, .tuning = tuning};
    bool ok = (runner->parts.error ? search_tradeoffs : search_lossless)(&search, error);
    unread_settings_free(search.unread);
    return ok;
}

ConfigBlock trial_config_block(const Trial *trial, const SettingLayers *layers, const char *device_profile) {
    const char *pool = setting_table[SETTING_MAX_PHYSICAL_PAGES].name;
    Assignment *values = NULL;
    arrput(values, ((Assignment){copy_text(pool), .value = format_text("%.0f", trial->score.pool)}));
    for (const cJSON *item = trial->settings->child; item; item = item->next)
        if (strcmp(item->string, pool) != 0)
            arrput(values,
                   ((Assignment){copy_text(item->string), .value = setting_value_text(trial->settings, item->string)}));
    ConfigBlock block = unreal_config_block(layers, device_profile, values);
    assignments_free(values);
    return block;
}
