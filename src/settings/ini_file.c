#include "settings/ini_file.h"

#include "base/file.h"
#include "base/line_reader.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/text.h"
#include "settings/names.h"
#include "settings/notices.h"

#include <ctype.h>
#include <iconv.h>
#include <inttypes.h>
#include <string.h>

enum { MAX_LINE_BYTES = 16 << 20, MAX_UTF16_BYTES = 64 << 20, MAX_NAME_BYTES = 256, MAX_ENTRIES = 10000 };

const char *ini_file_kind(const char *path) {
    static const char *const kinds[] = {"Engine", "Scalability", "DeviceProfiles", "GameUserSettings",
                                        "ConsoleVariables"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        char ending[32];
        snprintf(ending, sizeof ending, "%s.ini", kinds[i]);
        if (text_ends_with(path, ending))
            return kinds[i];
    }
    return "";
}

void ini_file_free(IniFile *file) {
    for (IniEntry *entry = file->entries; entry < arrend(file->entries); entry++) {
        free(entry->section);
        free(entry->name);
        free(entry->value);
        free(entry->source);
    }
    arrfree(file->entries);
    texts_free(file->profiles);
}

static bool describes_profile(const IniEntry *entry) {
    return strcasecmp(entry->name, INI_BASE_PROFILE) == 0 || strcasecmp(entry->name, INI_DEVICE_TYPE) == 0;
}

bool ini_entry_in_profile(const IniEntry *entry, const char *profile) {
    return text_starts_with(entry->section, profile) &&
           strcasecmp(entry->section + strlen(profile), INI_PROFILE_SUFFIX) == 0;
}

bool ini_entry_removes(const IniEntry *entry) {
    return entry->prefix == '-' || entry->prefix == '!';
}

static bool clears_cvars(const IniEntry *entry) {
    return entry->in_cvars && entry->prefix == '!';
}

// Takes off blanks, quotes and a trailing comment.
static char *bare_value(char *text) {
    text = text_trim(text);
    char *closing_quote = text[0] == '"' ? strchr(text + 1, '"') : NULL;
    if (closing_quote) {
        *closing_quote = '\0';
        return text_trim(text + 1);
    }
    *strchrnul(text, ';') = '\0';
    // The other two may be part of a path, so they need a blank before them.
    for (char *c = text; *c; c++)
        if (isblank((unsigned char)c[0]) && (c[1] == '#' || text_starts_with(c + 1, "//")))
            c[1] = '\0';
    return text_trim(text);
}

// Splits "name=value", or the console's "name value".
static void split(char *text, IniEntry *entry) {
    size_t name_length = strcspn(text, "= \t");
    char *value = text + name_length + strspn(text + name_length, " \t");
    value += *value == '=';
    text[name_length] = '\0';
    entry->name = text;
    entry->value = bare_value(value);
}

typedef struct {
    IniFile *file;
    const char *name, *kind;
    char section[MAX_NAME_BYTES];
} Parser;

static void read_assignment(Parser *parser, char *text, uint64_t line_number) {
    IniEntry entry = {.kind = parser->kind};
    if (text[0] && strchr("+-.!", text[0]))
        entry.prefix = *text++;
    split(text_trim(text), &entry);
    entry.in_cvars = strcasecmp(entry.name, "CVars") == 0;
    if (entry.in_cvars)
        split(entry.value, &entry);
    if (!describes_profile(&entry) && !clears_cvars(&entry) && !setting_name_concerns_us(entry.name))
        return;
    entry.section = copy_text(parser->section);
    entry.name = copy_text(entry.name);
    entry.value = copy_text(entry.value);
    entry.source = format_text("%s:%" PRIu64, parser->name, line_number);
    arrput(parser->file->entries, entry);
}

static void read_section(Parser *parser, char *text) {
    char *section = parser->section;
    *strchrnul(text, ']') = '\0';
    snprintf(section, MAX_NAME_BYTES, "%s", text_trim(text + 1));
    if (text_ends_with(section, INI_PROFILE_SUFFIX))
        arrput(parser->file->profiles,
               format_text("%.*s", (int)(strlen(section) - strlen(INI_PROFILE_SUFFIX)), section));
}

static bool read_line(Parser *parser, char *line, uint64_t number, Error *error) {
    while (line) {
        char *text = text_trim(strsep(&line, "\r")); // a lone CR ends a line too
        if (text[0] == '[')
            read_section(parser, text);
        else if (text[0] != ';')
            read_assignment(parser, text, number);
        if (arrlenu(parser->file->entries) > MAX_ENTRIES || arrlenu(parser->file->profiles) > MAX_ENTRIES)
            return fail_input(error, "%s:%" PRIu64 ": more than %d shadow settings or device profiles", parser->name,
                              number, MAX_ENTRIES);
    }
    return true;
}

static bool read_utf8(Parser *parser, const char *path, Error *error) {
    LineReader *reader = line_reader_open(path, MAX_LINE_BYTES, error);
    if (!reader)
        return false;
    parser->name = line_reader_name(reader);
    Line line;
    LineStatus status = line_reader_next(reader, &line, error);
    while (status == LINE_READ && read_line(parser, line.text, line.number, error))
        status = line_reader_next(reader, &line, error);
    line_reader_close(reader);
    return status == LINE_END;
}

// The engine saves a file so once it has a letter outside ASCII. A pipe is not looked into, as that would drain it.
static bool has_utf16_mark(const char *path) {
    char mark[2];
    return file_read_start(path, mark, sizeof mark) &&
           (memcmp(mark, "\xff\xfe", 2) == 0 || memcmp(mark, "\xfe\xff", 2) == 0);
}

// NULL on failure. The caller frees the result.
static char *decode_utf16(Bytes bytes, const char *path, Error *error) {
    iconv_t decoder = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)decoder == -1) {
        error_set(error, STATUS_SYSTEM_FAILED, "%s: this system's iconv lacks UTF-16; save the file as UTF-8", path);
        return NULL;
    }
    size_t room = 2 * bytes.size; // two bytes become at most three
    char *text = NEW_ARRAY(char, room + 1), *in = (char *)bytes.data, *out = text;
    bool ok = iconv(decoder, &in, &bytes.size, &out, &room) != (size_t)-1 && text + strlen(text) == out;
    iconv_close(decoder);
    if (ok)
        return text;
    error_set(error, STATUS_BAD_INPUT, "%s: the file starts as UTF-16 does, but is not valid UTF-16 text", path);
    free(text);
    return NULL;
}

static bool read_utf16(Parser *parser, const char *path, Error *error) {
    Bytes bytes = {0};
    char *text = file_read(path, MAX_UTF16_BYTES, &bytes, error) ? decode_utf16(bytes, path, error) : NULL;
    bool ok = text;
    char *rest = text;
    for (uint64_t number = 1; ok && rest; number++)
        ok = read_line(parser, strsep(&rest, "\n"), number, error);
    free(text);
    free(bytes.data);
    return ok;
}

bool ini_file_read(IniFile *file, const char *path, Error *error) {
    Parser parser = {file, path, .kind = ini_file_kind(path)};
    output_protect(path);
    return (has_utf16_mark(path) ? read_utf16 : read_utf8)(&parser, path, error);
}

// Whether a line with a prefix takes an earlier entry away, or for '+' finds itself already there.
static bool matches(const IniEntry *line, const IniEntry *earlier) {
    if (line->kind != earlier->kind || line->in_cvars != earlier->in_cvars ||
        strcasecmp(line->section, earlier->section) != 0)
        return false;
    bool same_name = strcasecmp(line->name, earlier->name) == 0;
    return line->prefix == '!' ? line->in_cvars || same_name
                               : same_name && strcasecmp(line->value, earlier->value) == 0;
}

static void merge_entry(const IniEntry *line, const IniEntry ***merged) {
    for (size_t i = arrlenu(*merged); line->prefix && line->prefix != '.' && i-- > 0;) {
        if (!matches(line, (*merged)[i]))
            continue;
        if (line->prefix == '+')
            return;
        arrdel(*merged, i);
    }
    if (!ini_entry_removes(line))
        arrput(*merged, line);
}

void ini_file_merge(const IniFile *file, const IniEntry ***merged) {
    for (const IniEntry *entry = file->entries; entry < arrend(file->entries); entry++) {
        if (clears_cvars(entry) || setting_name_find(entry->name).kind != NAME_UNKNOWN)
            merge_entry(entry, merged);
        else if (!describes_profile(entry) && !ini_entry_removes(entry))
            setting_name_warn(entry->name, entry->source);
    }
}
