// Camera paths for a model that brings none.
#pragma once

#include "import/camera_path.h"
#include "import/survey.h"

typedef enum { MADE_ORBIT, MADE_WALK, MADE_FLYOVER } MadePathKind;
#define MADE_PATH_CHOICES "orbit|walk|flyover"

// `half_view` is the tangent of half the narrower field of view.
CameraPath camera_path_make(MadePathKind kind, const Survey *survey, double seconds, double half_view);
