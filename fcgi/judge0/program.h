/* The job that a submission stands for. Its parts are also made when it is submitted, to check
 * them. Trust: all of a submission is the client's. No shell sees any of it, and no disk but a
 * box's. */
#pragma once

#include "engine/job.h"
#include "fcgi/judge0/submission.h"

/* Splits options or arguments by bash's rules for blanks, quotes, backslashes and comments, and
 * expands nothing. A refusal's text follows the field's name. */
[[nodiscard]] int judge0_split_words(const char *text, const struct settings *settings,
				     struct arena *arena, struct strings *words, struct error *err);
/* The most that judge0_gather_files unpacks from a zip of that size. */
int64_t judge0_unpacked_bytes(const struct settings *settings, size_t zip_size);
/* The source, and then the zip's other files. */
[[nodiscard]] int judge0_gather_files(const struct judge0_submission *submission,
				      const struct settings *settings, struct arena *arena,
				      struct job_files *files, struct error *err);
/* Call job_free afterwards, even if this fails. The job borrows the source and the input. */
[[nodiscard]] int judge0_make_job(const struct judge0_submission *submission,
				  const struct settings *settings, struct job *job,
				  struct error *err);
