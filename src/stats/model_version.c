#include "stats/model_version.h"

#include "base/memory.h"

// The defaults that a later model changed, oldest first.
static const struct {
    int last_model;
    SettingId id;
    double value;
} former_defaults[] = {
    {1, SETTING_SIM_FIRST_PERSON_LOD_BIAS, 1},
};

double model_default(int model, SettingId id) {
    for (size_t i = 0; i < COUNT_OF(former_defaults); i++)
        if (former_defaults[i].id == id && model <= former_defaults[i].last_model)
            return former_defaults[i].value;
    return settings_defaults().numbers[id];
}
