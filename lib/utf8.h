/* Strict UTF-8: no overlong forms, no surrogates, nothing above U+10FFFF. */
#pragma once

#include "lib/buffer.h"

/* The length of the valid character that `text` starts with, or 0. `text` is not empty. */
size_t utf8_character_size(struct bytes text);
bool utf8_is_valid(struct bytes text);
/* The length of `text` without a character that its end cuts short. */
size_t utf8_whole_size(struct bytes text);
/* Without what is left of a character that its start cuts. */
struct bytes utf8_from_whole(struct bytes text);
/* Appends `text`, with one U+FFFD for each invalid sequence, counted as Unicode recommends. */
void utf8_repair(struct buffer *out, struct bytes text);
