/* Plain tags, such as <line nr="7" ci="1"/>, make up most of a coverage report. They are well
 * formed beyond doubt, and reading them here takes a fifth of the time that Expat does. Any other
 * tag, and so every error, is left to Expat. */
#pragma once

#include "base/text.h"

enum { PLAIN_TAG_BYTES_MAX = 256, PLAIN_ATTRIBUTES_MAX = 8 };

struct plain_tag {
    struct span name;
    const char *attributes[2 * PLAIN_ATTRIBUTES_MAX + 1]; /* as Expat gives them */
    char text[PLAIN_TAG_BYTES_MAX];
};

/* Takes an empty element from the front, if its tag is plain: the names are of ASCII letters and
 * hyphens, the values are printable ASCII with no reference, and single spaces come between. */
bool take_plain_tag(struct plain_tag *tag, struct span *rest);
