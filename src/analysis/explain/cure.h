// Something to change, as options that a replay can try and a user can paste.
#pragma once

#include "analysis/explain/ledger.h"
#include "analysis/explain/totals.h"
#include "settings/settings.h"

typedef enum { CURE_SET, CURE_INSTANCES, CURE_LIGHTS } CureOption;

// The arrays are stb_ds's.
typedef struct {
    char *text;
    CureOption option;
    char **arguments; // the option is given once for each; without any, there is nothing to try
    bool tried, helped;
    Totals trial;  // of the same frames, replayed with it
    double saving; // the share of the cost, or with a cost model of the time
} Cure;

// These take over `text`.
Cure cure_by_hand(char *text);
Cure cure_by_setting(char *text, SettingId id, const char *value);
// Assigns `fields`, as in "cast_shadow=false", to the accounts of `chosen`, which are either `members` or `groups`.
Cure cure_by_fields(char *text, const Account *const *chosen, const Ledger *members, const Ledger *groups,
                    const char *fields);
void cure_add_setting(Cure *cure, SettingId id, const char *value);
void cure_free(Cure *cure);

// For a shell. The caller frees it.
char *cure_command_line(const Cure *cure);
