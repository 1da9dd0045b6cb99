// Camera paths for a level that brings none.
#pragma once

#include "import/camera_path.h"
#include "import/survey.h"

typedef enum { MADE_ORBIT, MADE_WALK, MADE_FLYOVER } MadePathKind;
#define MADE_PATH_CHOICES "orbit|walk|flyover"

typedef struct {
    MadePathKind kind;
    double seconds;
    bool may_last_longer; // as a walk does, to get around
    double fov;           // horizontal degrees
    uint32_t resolution[2];
} MadePathOptions;

CameraPath camera_path_make(const MadePathOptions *options, const Survey *survey);
