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
/* The source, and then the zip's other files. A small zip can take much memory, so this waits for
 * room in the key's share, and the caller then keeps the files' size: see engine/kept.h. */
[[nodiscard]] int judge0_gather_files(struct caller *caller,
				      const struct judge0_submission *submission,
				      struct arena *arena, struct job_files *files,
				      struct error *err);
/* Call job_free afterwards, even if this fails. The job borrows the source and the input. */
[[nodiscard]] int judge0_make_job(struct caller *caller, const struct judge0_submission *submission,
				  struct job *job, struct error *err);
