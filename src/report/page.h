// The HTML file. It is one JSON document and the script in page/, which builds everything that is seen from it.
#pragma once

#include "base/file.h"
#include "base/json_writer.h"

typedef struct {
    JsonWriter json; // inside the document's outermost object
    char *text;
    size_t length;
} Page;

void page_begin(Page *page);
// A member that an <img> takes as its source.
void page_write_png(Page *page, const char *key, Bytes png);
// Releases the page. With a NULL stream it is not written.
void page_end(Page *page, FILE *stream);
