/* What `squashbox judge` prints. */
#pragma once

#include "engine/problems/description/description.h"
#include "engine/runner.h"

[[nodiscard]] int judge_report(const struct judging *judging, const struct job_result *result,
			       struct error *err);
/* The same as one line of JSON, with the problem's warnings. */
[[nodiscard]] int judge_report_json(const struct description *description, const struct job *job,
				    const struct job_result *result, struct error *err);
