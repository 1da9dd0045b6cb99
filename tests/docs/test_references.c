// What the manual refers to exists. tests/docs/run-page runs its commands.
#include "cli/help.h"
#include "support/testing.h"

// With --help a command checks its options and their values, and does nothing.
TEST(the_examples_in_the_help_use_real_options) {
    for (const Command *const *command = all_commands; *command; command++) {
        assert_non_null((*command)->examples[0]);
        for (size_t i = 0; i < MAX_EXAMPLES && (*command)->examples[i]; i++)
            shell_ok("cd $SCRATCH; vsmsim() { command vsmsim \"$@\" --help; }; %s", (*command)->examples[i]);
    }
}

static bool has_heading(const char *path, const char *anchor) {
    const char *anchors =
        shell_ok("echo; sed -En '/^#+ /{s/^#+ //; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\\L&/p}' %s", path);
    return strstr(anchors, textf("\n%s\n", anchor));
}

TEST(links_lead_somewhere) {
    // Each line is PAGE:TARGET, and web addresses are left out.
    char *links = (char *)shell_ok("grep -oP '\\]\\(\\K[^):]+(?=\\))' *.md docs/*.md");
    for (char *target; links && *(target = strsep(&links, "\n"));) {
        const char *page = strsep(&target, ":"), *file = strsep(&target, "#"), *anchor = target;
        const char *path = *file ? textf("%s%s", strchr(page, '/') ? "docs/" : "", file) : page;
        if (!file_exists(path) || (anchor && !has_heading(path, anchor)))
            fail_msg("%s links to %s#%s, which does not exist", page, path, anchor ? anchor : "");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_examples_in_the_help_use_real_options),
        cmocka_unit_test(links_lead_somewhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
