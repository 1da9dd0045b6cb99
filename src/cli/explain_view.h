// An explanation for people.
#pragma once

#include "cli/inquiry.h"

// Each ranking is cut after `top` rows.
void explanation_print(const Inquiry *inquiry, size_t top, bool markdown);
