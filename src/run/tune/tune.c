#include "run/tune/tune.h"

#include "base/memory.h"
#include "run/tune/lossless.h"
#include "run/tune/tradeoff.h"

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
    Search search = {.plan = plan, .runner = runner, .tuning = tuning};
    bool ok = (runner->parts.error ? search_tradeoffs : search_lossless)(&search, error);
    unread_settings_free(search.unread);
    return ok;
}
