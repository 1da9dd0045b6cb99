// `make install`, `make deb` and `make dist`, as their users meet them.
#include "cli/help.h"
#include "support/testing.h"

#define MAKE "env -u MAKEFLAGS make -s BUILD=$(realpath --relative-to . ${VSMSIM%%/*}) "
#define INSTALLED "\"$SCRATCH/staged root/opt/v\""

static int install(void **state) {
    (void)state;
    shell_ok(MAKE "install DESTDIR=\"$SCRATCH/staged root\" PREFIX=/opt/v");
    return 0;
}

// From another folder, and with a home in which nothing can be made, even by root.
static void assert_replays_as_the_build_does(const char *prefix) {
    shell_ok("vsmsim run traces/pinned-setting.jsonl --hash-depth -o $SCRATCH/built.jsonl");
    shell_ok("cd / && MESA_SHADER_CACHE_DIR=$XDG_CACHE_HOME XDG_CACHE_HOME= HOME=/dev/null %s/bin/vsmsim run "
             "%s/share/vsmsim/traces/pinned-setting.jsonl --hash-depth -o $SCRATCH/installed.jsonl",
             prefix, prefix);
    shell_ok("vsmsim diff $SCRATCH/built.jsonl $SCRATCH/installed.jsonl");
}

TEST(the_installed_program_and_library_work) {
    assert_replays_as_the_build_does(INSTALLED);
    shell_ok(
        "cd " INSTALLED " && test -s share/vsmsim/schemas/trace.schema.json -a -s share/doc/vsmsim/docs/traces.md &&"
        "grep -q Permission share/doc/vsmsim/libraries/dygraphs.txt &&"
        "cc share/vsmsim/examples/record.c $(PKG_CONFIG_PATH=lib/pkgconfig pkg-config --cflags --libs vsmtrace) "
        "-o $SCRATCH/record && $SCRATCH/record $SCRATCH/recorded.jsonl && bin/vsmsim info $SCRATCH/recorded.jsonl");
}

TEST(the_man_page_has_every_option) {
    Outcome page = shell("MANWIDTH=100 man --warnings -l " INSTALLED "/share/man/man1/vsmsim.1");
    assert_string_equal(page.err, "");
    assert_contains(page.out, "vsmsim " VSMSIM_VERSION);
    for (const Command *const *command = all_commands; *command; command++) {
        assert_contains(page.out, textf("vsmsim %s ", (*command)->name));
        for (size_t i = 0; command_option(*command, i); i++)
            assert_contains(page.out, textf("--%s", command_option(*command, i)->name));
    }
}

static const char *bash_completions(const char *words) {
    return shell_ok(". " INSTALLED "/share/bash-completion/completions/vsmsim; compopt() { echo $2; };"
                    "COMP_WORDS=(vsmsim %s); COMP_CWORD=$((${#COMP_WORDS[@]} - 1));"
                    "_vsmsim vsmsim \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"; echo ${COMPREPLY[*]}",
                    words);
}

TEST(bash_completes) {
    assert_string_equal(bash_completions("ren"), "render\n");
    assert_string_equal(bash_completions("run --hash"), "--hash-depth\n");
    assert_string_equal(bash_completions("run --raster ''"), "compute hardware\n");
    assert_string_equal(bash_completions("run --quality = e"), "epic\n");
    assert_string_equal(bash_completions("run --set maxphysicalp"), "nospace\nMaxPhysicalPages=\n");
    assert_string_equal(bash_completions("run --frames ''"), "\n");
    assert_string_equal(bash_completions("run -o a"), "default\n\n");
    assert_string_equal(bash_completions("run --project a"), "default\n\n");
}

// Types the words and a tab into an interactive zsh, where `vsmsim` writes down what it is given.
static const char *zsh_completed(const char *words) {
    const char *script =
        scratch_file("type.zsh", "zmodload zsh/zpty; zpty shell zsh -fi\n"
                                 "zpty -w shell 'fpath+=(\"$FUNCTIONS\"); autoload compinit; compinit -uD'\n"
                                 "zpty -w shell 'vsmsim() { echo $@ > $SCRATCH/typed; exit }'\n"
                                 "zpty -w shell \"vsmsim $1\"$'\\t'\n"
                                 "zpty -r shell > /dev/null; cat $SCRATCH/typed\n");
    return shell_ok("FUNCTIONS=" INSTALLED "/share/zsh/site-functions TERM=vt100 timeout 120 zsh -f %s '%s'", script,
                    words);
}

TEST(zsh_completes) {
    assert_string_equal(zsh_completed("ren"), "render\n");
    assert_string_equal(zsh_completed("run --hash"), "run --hash-depth\n");
    assert_string_equal(zsh_completed("run --raster h"), "run --raster hardware\n");
    assert_string_equal(zsh_completed("run --set maxphysicalp"), "run --set MaxPhysicalPages=\n");
    assert_string_equal(zsh_completed("run Makef"), "run Makefile\n");
}

TEST(the_package_works_and_names_its_libraries) {
    shell_ok(MAKE "deb && dpkg-deb -R ${VSMSIM%%/*}/vsmsim_" VSMSIM_VERSION "_*.deb $SCRATCH/deb");
    assert_replays_as_the_build_does("$SCRATCH/deb/usr");
    assert_contains(file_text(scratch_path("deb/DEBIAN/control")), "libvulkan1");
    shell_ok("cd $SCRATCH/deb && md5sum --check --quiet DEBIAN/md5sums");
}

TEST(the_archive_works_anywhere_with_its_own_libraries) {
    shell_ok(MAKE "dist && mkdir $SCRATCH/moved && "
                  "tar -xf ${VSMSIM%%/*}/vsmsim-" VSMSIM_VERSION "-*.tar.gz -C $SCRATCH/moved --strip-components 1");
    assert_replays_as_the_build_does("$SCRATCH/moved");
    assert_string_equal(shell_ok("ln -s moved/bin/vsmsim $SCRATCH/link && LD_TRACE_LOADED_OBJECTS=1 $SCRATCH/link | "
                                 "awk '$2 == \"=>\" && $3 !~ /moved/ { print $1 }' | LC_ALL=C sort | xargs"),
                        "libc.so.6 libgcc_s.so.1 libm.so.6 libstdc++.so.6\n");
    shell_ok("grep -q Zlib $SCRATCH/moved/share/doc/vsmsim/libraries/librecast*.txt");
}

TEST(uninstall_leaves_no_file) {
    shell_ok(MAKE "uninstall DESTDIR=\"$SCRATCH/staged root\" PREFIX=/opt/v");
    assert_string_equal(shell_ok("find " INSTALLED " ! -type d"), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_installed_program_and_library_work),
        cmocka_unit_test(the_man_page_has_every_option),
        cmocka_unit_test(bash_completes),
        cmocka_unit_test(zsh_completes),
        cmocka_unit_test(the_package_works_and_names_its_libraries),
        cmocka_unit_test(the_archive_works_anywhere_with_its_own_libraries),
        cmocka_unit_test(uninstall_leaves_no_file),
    };
    return cmocka_run_group_tests(tests, install, NULL);
}
