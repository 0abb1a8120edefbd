/* How the pool divides its capacity. docs/reference/operate/settings.md states these rules. */
#pragma once

#include "lib/config/settings.h"

/* The cap on all boxes together. */
int64_t sizing_boxes_bytes(const struct settings *settings);
/* Logs the capacity, and the settings that follow from it. */
void sizing_log(const struct settings *settings);
