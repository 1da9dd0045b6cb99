#include "run/tune/knobs.h"

#include "base/memory.h"
#include "base/text.h"
#include "settings/names.h"

#include <string.h>

// The range of the engine's tiers, and two levels more to the coarse side.
static const double LEAST_BIAS = -1.5, MOST_BIAS = 4;

typedef struct {
    const Search *search;
    const Trial *center;
    Settings start, now; // the second is the center's
    Stride stride;
} Place;

// Every shipped policy that a game could use, and the user's. NULL if there is no choice. The caller frees it.
static char *policy_axis(const Search *search, PolicyKind kind) {
    const SettingInfo *chooser = &setting_table[policy_setting(kind)];
    const char *own = kind == POLICY_EVICTION ? search->plan->policies : NULL;
    bool takes_shipped = !search->plan->engine_only && !search_is_fixed(search, chooser->name);
    if (!takes_shipped)
        return own ? format_text("%s=%s", chooser->name, own) : NULL;
    char *text = NULL;
    size_t length = 0, count;
    FILE *stream = open_text_stream(&text, &length);
    fprintf(stream, "%s=%s", chooser->name, own ? own : chooser->initial);
    const ShippedPolicy *shipped = policies_shipped(&count);
    for (size_t i = 0; i < count; i++)
        if (shipped[i].kind == kind && !policy_needs(shipped[i].code, kind).future)
            fprintf(stream, ",%s", shipped[i].name);
    fclose(stream);
    return text;
}

// A trial that fails is only left out, so a mistake in the user's policies must be found first.
static bool check_eviction_policies(const SettingGrid *grid, Error *error) {
    const Axis *axis = grid_axis(grid, setting_table[SETTING_SIM_POLICY].name);
    PolicyLibrary library = {.silent = true};
    Settings settings = settings_defaults();
    bool ok = true;
    for (const cJSON *name = axis ? axis->values->child : NULL; ok && name; name = name->next)
        ok = settings_assign(&settings, axis->name, name->valuestring, error) &&
             policy_choose(&(PolicyKernel){0}, &library, POLICY_EVICTION, &settings, NULL, error);
    policy_library_free(&library);
    return ok;
}

bool knobs_open(Knobs *knobs, Search *search, Error *error) {
    *knobs = (Knobs){.search = search};
    search_add_cache_axes(search, &knobs->caching);
    bool ok = true;
    for (PolicyKind kind = 0; ok && kind < POLICY_KINDS; kind++) {
        char *axis = policy_axis(search, kind);
        ok = !axis || grid_add_axis(&knobs->policies, axis, error) || fail_within(error, "--policies");
        free(axis);
    }
    search->unread = unread_settings_find(&knobs->policies, search->plan->layers);
    return ok && check_eviction_policies(&knobs->policies, error) &&
           (knobs->playback = playback_open(search->plan->traces, error));
}

void knobs_close(Knobs *knobs) {
    grid_free(&knobs->caching);
    grid_free(&knobs->policies);
    playback_close(knobs->playback);
}

// The trial has been replayed, so its settings do resolve.
static Settings settings_of(const Knobs *knobs, const Trial *trial) {
    SettingLayers layers = configuration_layers(knobs->search->plan->layers, trial->settings, knobs->search->unread);
    Settings settings = settings_defaults();
    replay_resolve_settings(knobs->playback, &layers, &settings, &(Error){0});
    setting_layers_free(&layers);
    return settings;
}

static Knob *add_knob(Knob **knobs) {
    arrput(*knobs, ((Knob){.moves = cJSON_CreateArray()}));
    return &arrlast(*knobs);
}

static cJSON *add_move(Knob *knob) {
    cJSON *move = cJSON_CreateObject();
    cJSON_AddItemToArray(knob->moves, move);
    return move;
}

static void offer_number(Knob *knob, const Place *place, const char *name, double now, double value) {
    if (value != now && !search_is_fixed(place->search, name))
        cJSON_AddNumberToObject(add_move(knob), name, value);
}

// Going back to the start's value takes the setting out, unless another tier would then give it one.
static void offer_setting(Knob *knob, const Place *place, SettingId id, double value) {
    const char *name = setting_table[id].name;
    const cJSON *changed = place->center->settings;
    if (value == settings_real(&place->start, id) && cJSON_HasObjectItem(changed, name) &&
        !cJSON_HasObjectItem(changed, setting_table[SETTING_SHADOW_QUALITY].name))
        cJSON_AddNullToObject(add_move(knob), name);
    else
        offer_number(knob, place, name, settings_real(&place->now, id), value);
}

static void offer_tiers(Knob *knob, const Place *place) {
    knob->stands_alone = true;
    for (int tier = 0; place->stride == STRIDE_FIRST && tier < TIER_COUNT; tier++)
        offer_setting(knob, place, SETTING_SHADOW_QUALITY, tier);
}

static void offer_biases(Knob *knob, const Place *place, SettingId id) {
    static const double steps[2][4] = {{-0.5, -0.25, 0.25, 0.5}, {-1, 0.5, 1, 2}};
    double now = settings_real(&place->now, id);
    for (size_t i = 0; i < COUNT_OF(*steps); i++) {
        double bias = now + steps[place->stride != STRIDE_SHORT][i];
        if (bias >= MIN(LEAST_BIAS, now) && bias <= MAX(MOST_BIAS, now))
            offer_setting(knob, place, id, bias);
    }
}

static PolicyTraits shipped_traits(PolicyKind kind, const char *name) {
    const ShippedPolicy *shipped = policy_find_shipped(kind, name);
    return shipped ? policy_traits(shipped->code) : (PolicyTraits){0};
}

static bool defers(PolicyKind kind, const char *name) {
    return kind == POLICY_INVALIDATION && strcasecmp(name, setting_table[policy_setting(kind)].initial) != 0;
}

static void set_unless_fixed(cJSON *move, const Place *place, const char *name, double value) {
    if (!search_is_fixed(place->search, name))
        put_setting(move, name, cJSON_CreateNumber(value));
}

// A light policy moves cost and error so far that its defaults alone could hide a good choice.
static void offer_scaled(Knob *knob, const Place *place, const cJSON *move, const char *chooser,
                         const DeclaredParameter *strength) {
    static const double factors[] = {0.25, 4};
    char *name = format_text("%s.%s", chooser, strength->name);
    for (size_t i = 0; i < COUNT_OF(factors) && !search_is_fixed(place->search, name); i++) {
        cJSON *scaled = cJSON_Duplicate(move, true);
        put_setting(scaled, name, cJSON_CreateNumber(ceil(strength->initial * factors[i])));
        cJSON_AddItemToArray(knob->moves, scaled);
    }
    free(name);
}

// The policy leaves behind the parameters of the center's. Amounts that only a scene can give come from the center.
static void offer_policy(Knob *knob, const Place *place, PolicyKind kind, const char *name) {
    SettingId id = policy_setting(kind);
    const char *chooser = setting_table[id].name, *budget = setting_table[SETTING_SIM_INVALIDATION_BUDGET].name;
    cJSON *move = add_move(knob);
    bool is_start = strcasecmp(name, settings_text(&place->start, id)) == 0;
    cJSON_AddItemToObject(move, chooser, is_start ? cJSON_CreateNull() : cJSON_CreateString(name));
    for (const cJSON *item = place->center->settings->child; item; item = item->next) {
        SettingName found = setting_name_find(item->string);
        if ((found.kind == NAME_PARAMETER && found.id == id) ||
            (kind == POLICY_INVALIDATION && text_equal(item->string, budget)))
            cJSON_AddNullToObject(move, item->string);
    }
    if (defers(kind, name))
        set_unless_fixed(move, place, budget, ceil(place->center->invalidated / 2));
    PolicyTraits traits = shipped_traits(kind, name);
    char *target = format_text("%s.target", chooser);
    if (policy_find_parameter(&traits, "target"))
        set_unless_fixed(move, place, target, ceil(place->center->score.cost));
    free(target);
    if (kind == POLICY_LIGHT && traits.parameter_count)
        offer_scaled(knob, place, move, chooser, traits.parameters);
}

// Half and twice the amount that says how far the center's policy goes: a budget, or its first parameter.
static void offer_strengths(Knob *knob, const Place *place, PolicyKind kind) {
    SettingId id = policy_setting(kind);
    const char *policy = settings_text(&place->now, id);
    PolicyTraits traits = shipped_traits(kind, policy);
    char *name;
    double now;
    if (defers(kind, policy)) {
        name = copy_text(setting_table[SETTING_SIM_INVALIDATION_BUDGET].name);
        now = settings_real(&place->now, SETTING_SIM_INVALIDATION_BUDGET);
    } else if (kind != POLICY_EVICTION && traits.parameter_count) {
        name = format_text("%s.%s", setting_table[id].name, traits.parameters->name);
        now = settings_parameter(&place->now, id, traits.parameters->name, traits.parameters->initial);
    } else {
        return;
    }
    if (now > 0) {
        offer_number(knob, place, name, now, ceil(now / 2));
        offer_number(knob, place, name, now, ceil(now * 2));
    }
    free(name);
}

Knob *knobs_around(const Knobs *knobs, const Trial *center, Stride stride) {
    static const SettingId biases[] = {SETTING_RESOLUTION_LOD_BIAS_DIRECTIONAL,
                                       SETTING_RESOLUTION_LOD_BIAS_DIRECTIONAL_MOVING,
                                       SETTING_RESOLUTION_LOD_BIAS_LOCAL, SETTING_RESOLUTION_LOD_BIAS_LOCAL_MOVING};
    Place place = {knobs->search, center, settings_of(knobs, knobs->search->tuning->start), settings_of(knobs, center),
                   stride};
    Knob *all = NULL;
    offer_tiers(add_knob(&all), &place);
    for (size_t i = 0; i < COUNT_OF(biases); i++)
        offer_biases(add_knob(&all), &place, biases[i]);
    for (const Axis *axis = knobs->caching.axes; axis < arrend(knobs->caching.axes); axis++) {
        Knob *knob = add_knob(&all);
        for (const cJSON *value = axis->values->child; value; value = value->next)
            offer_setting(knob, &place, setting_name_find(axis->name).id, value->valuedouble);
    }
    for (PolicyKind kind = 0; kind < POLICY_KINDS; kind++) {
        const Axis *axis = grid_axis(&knobs->policies, setting_table[policy_setting(kind)].name);
        Knob *knob = add_knob(&all);
        for (const cJSON *name = axis ? axis->values->child : NULL; name; name = name->next)
            if (strcasecmp(name->valuestring, settings_text(&place.now, policy_setting(kind))) != 0)
                offer_policy(knob, &place, kind, name->valuestring);
        offer_strengths(knob, &place, kind);
    }
    return all;
}

void knob_array_free(Knob *knobs) {
    for (size_t i = 0; i < arrlenu(knobs); i++)
        cJSON_Delete(knobs[i].moves);
    arrfree(knobs);
}

void move_apply(const cJSON *move, cJSON *settings) {
    for (const cJSON *item = move->child; item; item = item->next)
        put_setting(settings, item->string, cJSON_Duplicate(item, false));
}
