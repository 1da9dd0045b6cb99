#include "import/what_ifs.h"

#include "base/memory.h"

#include <string.h>
#include <xxhash.h>

WhatIfs *what_ifs_create(void) {
    WhatIfs *what_ifs = NEW(WhatIfs);
    for (FieldTarget target = 0; target < TARGET_COUNT; target++)
        what_ifs->rules[target].target = target;
    return what_ifs;
}

WhatIfs *what_ifs_copy(const WhatIfs *base) {
    WhatIfs *copy = what_ifs_create();
    if (!base)
        return copy;
    *copy = *base;
    copy->borrows = true;
    for (FieldTarget target = 0; target < TARGET_COUNT; target++) {
        copy->rules[target] = (FieldRules){.target = target};
        field_rules_append(&copy->rules[target], &base->rules[target]);
    }
    return copy;
}

void what_ifs_free(WhatIfs *what_ifs) {
    if (!what_ifs)
        return;
    for (FieldTarget target = 0; target < TARGET_COUNT; target++)
        field_rules_free(&what_ifs->rules[target]);
    if (!what_ifs->borrows) {
        camera_path_free(&what_ifs->path);
        free(what_ifs->options);
    }
    free(what_ifs);
}

bool what_ifs_change_anything(const WhatIfs *what_ifs) {
    return what_ifs && (what_ifs->rules[TARGET_INSTANCES].rules || what_ifs->rules[TARGET_LIGHTS].rules ||
                        what_ifs->has_sun || what_ifs->path.poses || what_ifs->fov > 0);
}

static uint64_t hash_pose(const CameraPose *pose, uint64_t seed) {
    Vec3 at = pose->position;
    Quat turn = pose->rotation;
    double numbers[] = {pose->time, at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w, pose->fov, pose->cut};
    seed = XXH3_64bits_withSeed(numbers, sizeof numbers, seed);
    return pose->mark ? XXH3_64bits_withSeed(pose->mark, strlen(pose->mark), seed) : seed;
}

uint64_t what_ifs_hash(const WhatIfs *what_ifs, uint64_t seed) {
    if (!what_ifs_change_anything(what_ifs))
        return seed;
    for (FieldTarget target = 0; target < TARGET_COUNT; target++)
        seed = field_rules_hash(&what_ifs->rules[target], seed);
    for (size_t i = 0; i < arrlenu(what_ifs->path.poses); i++)
        seed = hash_pose(&what_ifs->path.poses[i], seed);
    double numbers[] = {what_ifs->sun.x, what_ifs->sun.y, what_ifs->sun.z, what_ifs->fov};
    return XXH3_64bits_withSeed(numbers, sizeof numbers, seed);
}
