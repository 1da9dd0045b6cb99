#include "support/drivers.h"

#include "support/testing.h"

#include <stdlib.h>

const char *current_lavapipe(void) {
    if (!getenv("VSMSIM_CURRENT_LAVAPIPE")) {
        print_message("skipped: VSMSIM_CURRENT_LAVAPIPE is not set\n");
        skip();
    }
    return "VK_DRIVER_FILES=$VSMSIM_CURRENT_LAVAPIPE";
}

static const char *preloaded(const char *mock) {
    if (!file_exists(scratch_path(textf("%s.so", mock))))
        shell_ok("cc -D_GNU_SOURCE -shared -fPIC tests/support/mock/%s.c -lm -o $SCRATCH/%s.so", mock, mock);
    return textf("LD_PRELOAD=$SCRATCH/%s.so", mock);
}

const char *other_hardware(void) {
    return preloaded("other_hardware");
}

const char *side_queue(void) {
    return textf("VSMSIM_GPU_VARIANTS=1 %s", preloaded("side_queue"));
}
