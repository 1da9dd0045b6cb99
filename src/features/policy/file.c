#include "features/policy/file.h"

#include "base/file.h"
#include "base/maths.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/system.h"
#include "base/text.h"
#include "features/policy/code.h"
#include "spirv/words.h"

#include <errno.h>
#include <string.h>
#include <xxhash.h>

enum { MAX_SOURCE_BYTES = 256 << 10, MAX_CODE_BYTES = 16 << 20 };

// What the compiler calls the user's file, whose own name could hold anything.
#define STAND_IN "<policy>"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

// What a policy's text is compiled between.
typedef struct {
    const char *interface, *driver;
} Surround;

static const Surround for_pages = {
#include "policy/page_interface.text"
    ,
#include "policy/page_driver.text"
};
static const Surround for_shadows = {
#include "policy/shadow_interface.text"
    ,
#include "policy/shadow_driver.text"
};

// Kept in the header's word for the generator. It tells a damaged file, or one built on another interface, before a
// driver is given it.
static uint32_t seal_of(const uint32_t *words, size_t count) {
    const char *texts[] = {for_pages.interface, for_pages.driver, for_shadows.interface, for_shadows.driver};
    uint64_t build = words[1];
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        build = XXH3_64bits_withSeed(texts[i], strlen(texts[i]), build);
    return (uint32_t)XXH3_64bits_withSeed(words + SPIRV_GENERATOR_WORD + 1,
                                          (count - SPIRV_GENERATOR_WORD - 1) * sizeof *words, build);
}

static uint32_t *read_words(const char *path, Error *error) {
    Bytes bytes;
    if (!file_read(path, MAX_CODE_BYTES, &bytes, error))
        return NULL;
    uint32_t *words = NULL;
    if (bytes.size % sizeof *words == 0 && bytes.size / sizeof *words > SPIRV_GENERATOR_WORD)
        memcpy(arraddnptr(words, bytes.size / sizeof *words), bytes.data, bytes.size);
    else
        error_set(error, STATUS_BAD_INPUT, "%s: not a SPIR-V module", path);
    free(bytes.data);
    return words;
}

static bool run_glslc(const MemoryFile *streams, bool with_lines, ProgramEnd *end, Error *error) {
    const char *arguments[] = {"glslc", "--target-env=vulkan1.2", "-O0", "-fshader-stage=compute", "-o-",
                               "-",     with_lines ? "-g" : NULL, NULL};
    *end = program_run(arguments, streams);
    if (*end == PROGRAM_NOT_STARTED)
        return fail_system(error,
                           "cannot run glslc: %s; install it, or compile the policy elsewhere with "
                           "`vsmsim policies FILE.glsl -o FILE.spv`",
                           strerror(errno));
    return *end != PROGRAM_KILLED || fail_system(error, "glslc was stopped");
}

// Later errors mostly follow from the first.
static void report_first_error(const char *path, const MemoryFile *messages, Error *error) {
    Bytes text;
    if (!file_read(messages->path, MAX_CODE_BYTES, &text, error))
        return;
    char *rest = (char *)text.data;
    const char *line = strsep(&rest, "\n");
    while (rest && !strstr(line, "error"))
        line = strsep(&rest, "\n");
    if (text_starts_with(line, STAND_IN))
        error_set(error, STATUS_BAD_INPUT, "%s%s", path, line + strlen(STAND_IN));
    else
        error_set(error, STATUS_BAD_INPUT, "%s: %s", path, line);
    free(text.data);
}

bool policy_source_judges_pages(const char *text) {
    static const char word_letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    while (text && *text) {
        size_t length = strspn(text, word_letters);
        if (length == strlen("Page") && text_starts_with(text, "Page"))
            return true;
        bool opens_comment = text_starts_with(text, "/*");
        text = opens_comment                  ? strstr(text + 2, "*/")
               : text_starts_with(text, "//") ? strchr(text, '\n')
                                              : text + MAX(length, 1);
        text = text && opens_comment ? text + 2 : text;
    }
    return false;
}

static uint32_t *compile(const char *path, const char *text, bool with_lines, Error *error) {
    text += text_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    const Surround *surround = policy_source_judges_pages(text) ? &for_pages : &for_shadows;
    char *source = format_text("%s#line 1 \"" STAND_IN "\"\n%s\n\n#line 1 \"after its end\"\n%s", surround->interface,
                               text, surround->driver);
    MemoryFile streams[STANDARD_STREAMS] = {0};
    bool ok = true;
    for (int i = 0; ok && i < STANDARD_STREAMS; i++)
        ok = memory_file_create(&streams[i], source, i == 0 ? strlen(source) : 0, error);
    free(source);
    ProgramEnd end = PROGRAM_NOT_STARTED;
    ok = ok && run_glslc(streams, with_lines, &end, error);
    if (ok && end == PROGRAM_FAILED)
        report_first_error(path, &streams[2], error);
    uint32_t *words = ok && end == PROGRAM_SUCCEEDED ? read_words(streams[1].path, error) : NULL;
    for (int i = 0; i < STANDARD_STREAMS; i++)
        memory_file_close(&streams[i]);
    return words;
}

static void name_inexact_line(const char *path, const char *text, Error *error) {
    uint32_t *words = compile(path, text, true, &(Error){0});
    error_prefix(error, "%s:%u", path, policy_inexact_line((Spirv){words, arrlenu(words)}));
    arrfree(words);
}

static uint32_t *load_source(const char *path, Error *error) {
    Bytes bytes;
    if (!file_read(path, MAX_SOURCE_BYTES, &bytes, error))
        return NULL;
    char *text = (char *)bytes.data;
    for (char *c = text; (c = strchr(c, '\r')); c++) // the compiler does not count a lone CR as a line
        *c = c[1] == '\n' ? '\r' : '\n';
    uint32_t *words = NULL;
    if (strlen(text) != bytes.size)
        error_set(error, STATUS_BAD_INPUT, "%s: the file is UTF-16 or not text; save it as UTF-8", path);
    else
        words = compile(path, text, false, error);
    if (words && !spirv_check_exact((Spirv){words, arrlenu(words)}, error)) {
        name_inexact_line(path, text, error);
        arrfree(words);
    }
    if (words)
        words[SPIRV_GENERATOR_WORD] = seal_of(words, arrlenu(words));
    free(bytes.data);
    return words;
}

static bool check(Spirv code, Error *error) {
    if (!spirv_check_exact(code, error))
        return false;
    if (code.words[SPIRV_GENERATOR_WORD] != seal_of(code.words, code.count))
        return fail_input(error, "it is damaged, or not from this build's `vsmsim policies FILE.glsl -o FILE.spv`");
    PolicyTraits traits = policy_traits(code);
    if (traits.needs_extensions)
        return fail_input(error, "a policy may use only 32-bit numbers, and no extensions");
    if (traits.parameter_count > MAX_POLICY_PARAMETERS)
        return fail_input(error, "a policy has at most %d parameters", MAX_POLICY_PARAMETERS);
    for (PolicyKind kind = 0; kind < POLICY_KINDS; kind++)
        if (traits.judges[kind])
            return true;
    return fail_input(error, "it defines neither %s, %s, %s, %s", policy_kinds[POLICY_EVICTION].function,
                      policy_kinds[POLICY_INVALIDATION].function, policy_kinds[POLICY_LIGHT].function,
                      policy_kinds[POLICY_RESOLUTION].function);
}

uint32_t *policy_file_load(const char *path, Error *error) {
    output_protect(path);
    uint32_t *words = text_ends_with(path, ".spv") ? read_words(path, error) : load_source(path, error);
    if (words && !check((Spirv){words, arrlenu(words)}, error)) {
        error_prefix(error, "%s", path);
        arrfree(words);
    }
    return words;
}
