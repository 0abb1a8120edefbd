/* Reads a problem's description, as docs/reference/contests/problem-file.md specifies it, into what
 * the judge needs. Trust: the JSON may be hostile. Every range is checked against the size of the
 * file. Ownership: a description holds a reference to its JSON, and borrows the file and the
 * catalog. No thread changes it once it is read, so jobs may share it; it must outlast them. */
#pragma once

#include "engine/problems/description/source.h"

#define DESCRIPTION_FORMAT 1
#define PROBLEM_MAX_OUTPUT_BYTES (INT64_C(1) << 30)

struct time_rule {
	double multiplier, too_slow;
	int64_t resolution_ms;
};

struct include {
	struct strings languages, compile_args;
	struct job_files files;
	const char *entry, *submission_name; /* either may be NULL */
};

struct description {
	const char *title, *origin; /* "" if absent */
	struct problem_limits limits;
	struct time_rule time_rule;
	struct strings languages, warnings;
	const struct include *includes;
	size_t include_count;
	/* Its groups[0] is the root, whose max_score is the problem's. */
	struct judging judging;
	struct description_source source;
	json_object *json;
	struct arena arena;
};

/* For both, an error is a sentence that starts with the field's path, and one must call
 * description_free even if they fail.
 *
 * This reads a draft, or a stored form without its file: all but contents, which are left empty,
 * and languages, which are left NULL. */
[[nodiscard]] int description_read_draft(struct description *description, json_object *json,
					 struct error *err);
/* This reads the stored form. */
[[nodiscard]] int description_read(struct description *description, json_object *json,
				   const struct description_source *source, struct error *err);
void description_free(struct description *description);
#define auto_description __attribute__((cleanup(description_free)))

/* Reads any one program of a description whose files are ranges: a checker, a generator or a
 * submission. It is ready for build_program, under the checker's limits of `limits`, and points
 * into `json` and `arena`. ERROR_NOT_FOUND says that its language is not installed. */
[[nodiscard]] int description_program(json_object *json, const struct description_source *source,
				      const struct problem_limits *limits, struct arena *arena,
				      struct program *program, struct error *err);

/* Makes `job`, which has a submission as its program, a judgement of this problem: it adds the
 * included files, and sets the limits, the output's rules and `judging`. It refuses a language or
 * a size that the problem does not allow. Call it after job_detach. The caller may then change the
 * job's own copy of `judging`: `hides_secrets` is set, and `stop_on_failure` is kept. */
[[nodiscard]] int description_apply(const struct description *description, struct job *job,
				    struct error *err);
