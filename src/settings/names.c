#include "settings/names.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { SLIP_DISTANCE = 2 }; // a name within so many edits of a real one is a typing slip

// Other short names of settings.
static const struct {
    const char *name;
    SettingId setting;
} ALIASES[] = {
    {"Cache.StaticSeparate.FramesStaticThreshold", SETTING_CACHE_FRAMES_STATIC_THRESHOLD}, // Unreal 5.4
    {"r.FirstPerson.Shadow.Virtual.Clipmap.PixelRequestBias", SETTING_SIM_FIRST_PERSON_LOD_BIAS},
};

const char *setting_name_short(const char *name) {
    return text_starts_with(name, SETTING_PREFIX) ? name + strlen(SETTING_PREFIX) : name;
}

// The settings and then the unsimulated variables that have exact names. NULL past the last.
static const char *known_name(size_t index) {
    if (index < SETTING_COUNT)
        return setting_table[index].name;
    const UnsimulatedVariable *variable = &unsimulated_variables[index - SETTING_COUNT];
    return unsimulated_is_pattern(variable) ? NULL : variable->name;
}

// The full name that this is, or is a typing slip for. Compares short names if `shorten`.
static Nearest find_slip(const char *name, bool shorten) {
    Nearest nearest = {.wanted = shorten ? setting_name_short(name) : name};
    const char *full = NULL;
    for (size_t i = 0; known_name(i); i++) {
        const char *candidate = shorten ? setting_name_short(known_name(i)) : known_name(i);
        // The lengths alone rule out most, and cheaply.
        if (labs((long)strlen(nearest.wanted) - (long)strlen(candidate)) <= SLIP_DISTANCE &&
            nearest_offer(&nearest, candidate))
            full = known_name(i);
    }
    nearest.best = nearest.distance <= SLIP_DISTANCE ? full : NULL;
    return nearest;
}

const char *setting_name_nearest(const char *name) {
    const char *full = find_slip(name, false).best;
    if (full || (full = find_slip(name, true).best))
        return full;
    // By short names, since a shared prefix makes everything look alike.
    Nearest nearest = {.wanted = setting_name_short(name)};
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        if (nearest_offer(&nearest, setting_name_short(setting_table[id].name)))
            full = setting_table[id].name;
    return full;
}

static SettingName find_unsimulated(const char *short_name) {
    for (const UnsimulatedVariable *variable = unsimulated_variables; variable->name; variable++) {
        const char *real = setting_name_short(variable->name);
        size_t length = strcspn(real, "*");
        if (strncasecmp(short_name, real, length) != 0 || (!real[length] && short_name[length]))
            continue;
        if (real[length] && find_slip(short_name, true).best)
            break; // SMRT.* must not swallow a misspelt SMRT.RayCountLocal
        SettingName found = {.kind = NAME_UNSIMULATED, .unsimulated = variable};
        snprintf(found.full, sizeof found.full, "%.*s%s", (int)strcspn(variable->name, "*"), variable->name,
                 short_name + length);
        return found;
    }
    return (SettingName){.kind = NAME_UNKNOWN};
}

static const char *without_alias(const char *short_name) {
    for (size_t i = 0; i < sizeof ALIASES / sizeof *ALIASES; i++)
        if (strcasecmp(short_name, ALIASES[i].name) == 0)
            return setting_name_short(setting_table[ALIASES[i].setting].name);
    return short_name;
}

SettingName setting_name_find(const char *name) {
    const char *wanted = without_alias(setting_name_short(name));
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        const char *real = setting_name_short(setting_table[id].name);
        if (!text_starts_with(wanted, real))
            continue;
        const char *rest = wanted + strlen(real);
        bool is_parameter = setting_table[id].type == SETTING_TYPE_TEXT && rest[0] == '.' && rest[1];
        if (*rest && !is_parameter)
            continue;
        SettingName found = {is_parameter ? NAME_PARAMETER : NAME_SETTING, id, .parameter = rest + is_parameter};
        snprintf(found.full, sizeof found.full, "%s%s", setting_table[id].name, rest);
        return found;
    }
    return find_unsimulated(wanted);
}

bool setting_name_concerns_us(const char *name) {
    if (text_starts_with(name, SETTING_PREFIX) || text_starts_with(without_alias(name), "sim."))
        return true;
    if (!isalpha((unsigned char)name[0]))
        return false; // a line that is commented out
    // The engine's shorter names have real neighbours, so only those with the prefix count as slips.
    Nearest slip = find_slip(name, false);
    return slip.best && (slip.distance == 0 || text_starts_with(slip.best, SETTING_PREFIX));
}
