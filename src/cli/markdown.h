// Sentences in Markdown, whose names stand between backticks.
#pragma once

#include <stdio.h>

// What is between backticks becomes code, and the rest is escaped. A text in which a name could end its code early is
// escaped as a whole.
void markdown_write_prose(FILE *stream, const char *text);
// One line that can be copied as it is. It must not start with a backtick.
void markdown_write_code_block(FILE *stream, const char *indent, const char *line);
