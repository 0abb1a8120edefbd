/* A draft description of the tests, groups and checkers that came with a request. */
#pragma once

#include "engine/job.h"
#include "engine/problems/writer.h"

/* Its contents are ranges, which it adds to `writer`. Every test is secret, and there are no
 * limits. Release `draft` even if this fails. */
[[nodiscard]] int draft_from_judging(const struct judging *judging, struct problem_writer *writer,
				     json_object **draft, struct error *err);
