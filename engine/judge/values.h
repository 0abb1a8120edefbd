/* Compares what a function returned with the expected value. docs/reference/api/functions.md has
 * the rules. */
#pragma once

#include "engine/judge/compare.h"
#include "lib/json/json.h"

/* Both come from json_parse, which keeps the digits of every number and bounds the depth. */
bool values_match(const struct compare_rules *rules, json_object *found, json_object *expected);
