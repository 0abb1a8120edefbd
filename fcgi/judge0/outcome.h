/* What a run comes to, in Judge0's terms. */
#pragma once

#include "engine/job_result.h"
#include "fcgi/judge0/status.h"
#include "fcgi/judge0/submission.h"

/* What all of a submission's runs have used. */
struct judge0_usage {
	int64_t runs, cpu_us, memory_kb;
};

enum judge0_status judge0_judge(const struct judge0_submission *submission,
				const struct job_result *result);
/* Both set the stored result; `result` is the last run's. */
[[nodiscard]] int judge0_end(const struct judge0_submission *submission,
			     const struct job_result *result, struct judge0_usage usage,
			     struct job_ending *ending, struct error *err);
[[nodiscard]] int judge0_end_with_fault(const char *message, struct job_ending *ending,
					struct error *err);
