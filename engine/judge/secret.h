/* A program knows its input, and can put it in whatever it has a hold on: its output, its files,
 * its exit code, its signal, the words of a checker that quotes it, and its time and memory. */
#pragma once

#include "engine/job_result.h"

/* Leaves the verdict, the score and the message for the submitter, and the time and the memory in
 * tenths of `limits`. */
void secret_hide(struct test_result *result, const struct stage_limits *limits);
