// A change of settings or assets that a finding suggests, in a form that a replay can try.
#pragma once

#include "scene/scene.h"
#include "settings/settings.h"

typedef enum {
    EDIT_NONE,
    EDIT_DROP_RESENDS,  // of every instance
    EDIT_WIND_DISTANCE, // this and the next four: of the group `target`
    EDIT_RIGID,
    EDIT_AUTO,
    EDIT_NANITE,
    EDIT_NO_SHADOW,
    EDIT_STEP_LIGHT, // the light `target` turns in steps of `amount` degrees
} EditKind;

typedef struct {
    SettingId id;
    double value;
} SettingChange;

typedef struct {
    SettingChange settings[3];
    size_t setting_count;
    EditKind edit;
    const char *target;
    double amount;
} Remedy;

static inline bool remedy_can_be_tried(const Remedy *remedy) {
    return remedy->setting_count || remedy->edit != EDIT_NONE;
}

// What --instances would give the group `target`, or NULL for an edit that sets no field. The caller frees it.
char *remedy_instance_fields(const Remedy *remedy);

// The scene as it would be with one of those other edits. Start with {.remedy = ...}.
typedef struct {
    const Remedy *remedy;
    Scene scene;
    uint64_t held_serial; // of the light that turns in steps
    Vec3 held_direction;
} EditedScene;

// Takes every frame in turn. It fits SceneEditor, with an EditedScene as the context.
const Scene *edited_scene_follow(void *context, const Scene *scene);
void edited_scene_free(EditedScene *edited);
