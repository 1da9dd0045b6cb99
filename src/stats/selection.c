#include "stats/selection.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char *take_number(const char *text, int64_t *number) {
    if (!isdigit((unsigned char)*text))
        return text;
    char *end = NULL;
    *number = strtoll(text, &end, 10);
    return end;
}

bool selection_set_range(Selection *selection, const char *range, Error *error) {
    selection->first = INT64_MIN;
    selection->last = INT64_MAX;
    if (!range)
        return true;
    const char *rest = take_number(range, &selection->first);
    if (*rest == ':' || *rest == '-')
        rest = take_number(rest + 1, &selection->last);
    else
        selection->last = selection->first;
    return (*range && !*rest && selection->first <= selection->last) ||
           fail_input(error, "--range takes FIRST:LAST, such as 100:199, 100: or :199, not '%s'", range);
}

bool selection_covers(const Selection *selection, const FrameStats *frame) {
    return frame->frame >= selection->first && frame->frame <= selection->last &&
           (!selection->mark || (frame->mark && strcmp(frame->mark, selection->mark) == 0));
}
