#include "settings/names.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { SLIP_DISTANCE = 2 }; // a name within so many edits of a real one is a typing slip

static const char FORMER_STATIC_THRESHOLD[] = "Cache.StaticSeparate.FramesStaticThreshold"; // Unreal 5.4

const char *const names_without_effect[] = {
    "Enable",
    "Stats*",
    "ShowStats",
    "AccumulateStats",
    "Visualize*",
    "Debug*",
    "Cache.Debug*",
    "Nanite.*",
    "PrefilteredDistant*",
    "OnePassProjection",
    "AllocatePagePoolAsReservedResource",
    "NonNanite.Batch",
    "NonNanite.SinglePassBatched",
    "NonNanite.UseRadiusThreshold",
    "UseFarShadowCulling",
    "ScreenRayLength",
    "SubsurfaceShadowMinSourceAngle",
    "SMRT.*",
    NULL,
};

const char *setting_name_short(const char *name) {
    return text_starts_with(name, SETTING_PREFIX) ? name + strlen(SETTING_PREFIX) : name;
}

// Compares short names if `shorten`, since a shared prefix makes everything look alike.
static Nearest search(const char *name, bool shorten) {
    Nearest nearest = {.wanted = shorten ? setting_name_short(name) : name};
    const char *full = NULL;
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        const char *candidate = setting_table[id].name;
        if (nearest_offer(&nearest, shorten ? setting_name_short(candidate) : candidate))
            full = candidate;
    }
    nearest.best = full;
    return nearest;
}

static bool is_slip(Nearest nearest) {
    return nearest.best && nearest.distance <= SLIP_DISTANCE;
}

const char *setting_name_nearest(const char *name) {
    Nearest whole = search(name, false);
    return is_slip(whole) ? whole.best : search(name, true).best;
}

static bool is_without_effect(const char *name) {
    for (const char *const *pattern = names_without_effect; *pattern; pattern++) {
        size_t length = strcspn(*pattern, "*");
        if (strncasecmp(name, *pattern, length) == 0 && ((*pattern)[length] == '*' || name[length] == '\0'))
            return !is_slip(search(name, true)); // SMRT.* must not swallow a misspelt SMRT.RayCountLocal
    }
    return false;
}

SettingName setting_name_find(const char *name) {
    const char *wanted = setting_name_short(name);
    if (strcasecmp(wanted, FORMER_STATIC_THRESHOLD) == 0)
        wanted = setting_name_short(setting_table[SETTING_CACHE_FRAMES_STATIC_THRESHOLD].name);
    SettingName found = {.kind = NAME_UNKNOWN};
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        const char *real = setting_name_short(setting_table[id].name);
        if (!text_starts_with(wanted, real))
            continue;
        const char *rest = wanted + strlen(real);
        bool is_parameter = setting_table[id].type == SETTING_TYPE_TEXT && rest[0] == '.' && rest[1];
        if (*rest && !is_parameter)
            continue;
        found = (SettingName){is_parameter ? NAME_PARAMETER : NAME_SETTING, id, rest + is_parameter, ""};
        snprintf(found.full, sizeof found.full, "%s%s", setting_table[id].name, rest);
        return found;
    }
    if (is_without_effect(wanted)) {
        found.kind = NAME_WITHOUT_EFFECT;
        snprintf(found.full, sizeof found.full, SETTING_PREFIX "%s", wanted);
    }
    return found;
}

bool setting_name_concerns_us(const char *name) {
    if (text_starts_with(name, SETTING_PREFIX) || text_starts_with(name, "sim."))
        return true;
    if (!text_starts_with(name, "r.") && !text_starts_with(name, "sg."))
        return false;
    Nearest nearest = {.wanted = name};
    for (SettingId id = 0; id < SETTING_COUNT; id++) // the lengths alone rule out most, and cheaply
        if (labs((long)strlen(name) - (long)strlen(setting_table[id].name)) <= SLIP_DISTANCE)
            nearest_offer(&nearest, setting_table[id].name);
    // Short names have real neighbours: r.ShadowQuality is no slip for sg.ShadowQuality.
    return is_slip(nearest) && (nearest.distance == 0 || text_starts_with(nearest.best, SETTING_PREFIX));
}

void setting_name_warn(const char *name, const char *source) {
    warning("%s: unknown setting %s is ignored%s", source, name, suggestion(setting_name_nearest(name)).text);
}
