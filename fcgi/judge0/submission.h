/* A submission that was found valid, and the form in which it is stored.
 *
 * The store's labels: `language` is the id, a space and the name, and `outcome` is the status's id.
 *
 * The request and the result are JSON objects with Judge0's names for their fields. One that Judge0
 * would show as null is left out, and times are whole milliseconds.
 *
 *   request  source_code, stdin, expected_output, additional_files     base64
 *            compiler_options, command_line_arguments, callback_url    text, as it was sent
 *            language_id, and all eight limits as they are enforced    integers
 *            all four switches                                         booleans
 *   result   stdout, stderr, compile_output, message                   base64
 *            time, wall_time, memory, exit_code, exit_signal           integers
 */
#pragma once

#include "fcgi/judge0/limits.h"

enum judge0_content {
	CONTENT_SOURCE,
	CONTENT_STDIN,
	CONTENT_EXPECTED,
	CONTENT_ZIP,
	CONTENT_COUNT,
};

enum judge0_switch {
	SWITCH_PER_PROCESS_TIME,
	SWITCH_PER_PROCESS_MEMORY,
	SWITCH_REDIRECT,
	SWITCH_NETWORK,
	SWITCH_COUNT,
};

extern const char *const judge0_content_names[CONTENT_COUNT];
extern const char *const judge0_switch_names[SWITCH_COUNT];
extern const char *const judge0_words_names[STAGE_KIND_COUNT];

/* It owns nothing. A NULL text or `data` is Judge0's null. */
struct judge0_submission {
	int64_t language_id;
	const struct language *language; /* not stored: it is found again for each attempt */
	struct bytes contents[CONTENT_COUNT];
	const char *words[STAGE_KIND_COUNT]; /* the options and the arguments, not yet split */
	const char *callback_url;
	int64_t limits[JUDGE0_LIMIT_COUNT];
	bool switches[SWITCH_COUNT];
};

/* Appends the stored request. */
[[nodiscard]] int judge0_write_submission(const struct judge0_submission *submission,
					  struct buffer *out, struct error *err);
/* The result points into `request` and `arena`. */
[[nodiscard]] int judge0_load_submission(json_object *request, struct arena *arena,
					 struct judge0_submission *submission, struct error *err);
/* Appends JSON that may have lent strings. Takes over `value`. */
[[nodiscard]] int judge0_write_json(json_object *value, struct buffer *out, struct error *err);
