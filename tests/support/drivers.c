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

const char *other_hardware(void) {
    if (!file_exists(scratch_path("other_hardware.so")))
        shell_ok(
            "cc -D_GNU_SOURCE -shared -fPIC tests/support/mock/other_hardware.c -lm -o $SCRATCH/other_hardware.so");
    return "LD_PRELOAD=$SCRATCH/other_hardware.so";
}
