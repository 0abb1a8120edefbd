/* Source files in a language, with the limits under which they are compiled and run. */
#pragma once

#include "engine/stage/file_set.h"
#include "engine/stage/limits.h"

struct program {
	const struct language *language;
	struct job_files files; /* at least one; the first is the entry */
	struct strings compile_args, env;
	struct stage_limits limits[STAGE_KIND_COUNT];
	bool shares_compile_errors; /* the compile cache keeps a plain error too */
	/* A stored problem's programs alone have the rest, which no job copies or writes down. */
	/* Those that are not empty take the place of the language's, word for word. */
	struct strings commands[STAGE_KIND_COUNT];
	struct job_files built; /* if there are any, they are what compiling would leave */
};

static inline bool program_is_compiled(const struct program *program)
{
	return program->commands[STAGE_COMPILE].count ||
	       (!program->commands[STAGE_RUN].count && language_is_compiled(program->language));
}

/* Names the files that have a NULL name, gives the entry the extension that its toolchain needs,
 * and then checks the names as files_check does. The names must have passed file_name_check. */
[[nodiscard]] int program_name_files(struct program *program, struct arena *arena, size_t *culprit,
				     struct error *err);
/* The kernel's limits on a command line. Returns the rule that `list` breaks, or NULL. */
const char *program_arguments_fault(struct strings list);
