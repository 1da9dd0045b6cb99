// Patterns for --instances and --lights that pick a set of names.
#pragma once

// As few as prefixes allow: together they match every name in `wanted` and none in `others`. All three are stb_ds
// arrays. The first two get sorted, and the caller frees the result with texts_free().
char **patterns_for(const char **wanted, const char **others);
