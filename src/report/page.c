#include "report/page.h"

#include "base/memory.h"
#include "stats/counters.h"

static const unsigned char style[] = {
#include "report_style.inc"
};

static const unsigned char script[] = {
#include "report_script.inc"
};

// The policy keeps the page off the network, whatever its data holds.
static const char head[] = "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                           "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
                           "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                           "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                           "<link rel=\"icon\" href=\"data:,\">\n<title>vsmsim report</title>\n<style>\n";

void page_begin(Page *page) {
    JsonWriter *json = &page->json;
    *json = (JsonWriter){.stream = open_text_stream(&page->text, &page->length)};
    json_begin_object(json, NULL);
    json_write_text(json, "version", VSMSIM_VERSION);
    json_begin_object(json, "counters");
    for (CounterId id = 0; id < COUNTER_COUNT; id++) {
        json_begin_object(json, counter_table[id].full_name);
        json_write_text(json, "unit", counter_table[id].unit);
        json_write_text(json, "meaning", counter_table[id].meaning);
        json_write_integer(json, "scale", counter_table[id].scale);
        json_end_object(json);
    }
    json_end_object(json);
}

void page_write_png(Page *page, const char *key, Bytes png) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_text_stream(&text, &length);
    fputs("\"data:image/png;base64,", stream);
    for (size_t i = 0; i < png.size; i += 3) {
        uint32_t bits = 0;
        for (size_t byte = i; byte < i + 3; byte++)
            bits = bits << 8 | (byte < png.size ? png.data[byte] : 0);
        for (size_t digit = 0; digit < 4; digit++)
            fputc_unlocked(i + digit <= png.size ? digits[bits >> (18 - 6 * digit) & 63] : '=', stream);
    }
    fputc('"', stream);
    fclose(stream);
    json_write_raw(&page->json, key, text);
    free(text);
}

// In JSON a < can only be inside a string, where its escape means the same and cannot end the element.
static void write_data(const char *text, FILE *stream) {
    for (const char *bracket; (bracket = strchr(text, '<')); text = bracket + 1) {
        fwrite(text, 1, (size_t)(bracket - text), stream);
        fputs("\\u003c", stream);
    }
    fputs(text, stream);
}

static void write_html(const char *data, FILE *stream) {
    fputs(head, stream);
    fwrite(style, 1, sizeof style, stream);
    fputs("</style>\n</head>\n<body>\n<noscript>This report needs JavaScript.</noscript>\n"
          "<script type=\"application/json\" id=\"data\">",
          stream);
    write_data(data, stream);
    fputs("</script>\n<script>\n", stream);
    fwrite(script, 1, sizeof script, stream);
    fputs("</script>\n</body>\n</html>\n", stream);
}

void page_end(Page *page, FILE *stream) {
    if (stream)
        json_end_object(&page->json);
    fclose(page->json.stream);
    if (stream)
        write_html(page->text, stream);
    free(page->text);
}
