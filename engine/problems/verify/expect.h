/* Whether a submission did what its package says: the rules in its `expect`. */
#pragma once

#include "engine/problems/verify/trial.h"

struct finding {
	bool differs;
	bool needs_all_tests; /* a test that was skipped might settle it */
	char text[512]; /* the first rule that is broken, as a sentence */
};

struct finding expect_check(const struct trial *trial);
/* Whether any of the submission's rules has this field. */
bool expect_mentions(json_object *submission, const char *field);
