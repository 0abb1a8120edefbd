#include "fcgi/judge0/program.h"

#include <inttypes.h>

#include "lib/units.h"
#include "lib/unpack/zip.h"

/* Judge0 deletes these, even between quotes, so programs written for it never see them. */
#define DELETED "$&;<>|`"
#define BLANKS " \t\r\n"
/* Deflate can do no better, so more comes only from entries that overlap. */
#define MAX_DEFLATE_RATIO 1032

static char *without_deleted(struct arena *arena, const char *text)
{
	char *copy = arena_array(arena, strlen(text) + 1, 1);
	for (char *end = copy; copy && *text; text++)
		if (!strchr(DELETED, *text))
			*end++ = *text;
	return copy;
}

/* Returns the start of the next word, or the end of the text. */
static char *skip_to_word(char *text)
{
	for (;;) {
		text += strspn(text, BLANKS);
		if (*text == '#')
			text += strcspn(text, "\n");
		else if (strncmp(text, "\\\n", 2) == 0)
			text += 2;
		else
			return text;
	}
}

static bool is_escape(const char *text, char quote)
{
	return *text == '\\' && text[1] && (!quote || (quote == '"' && strchr("\"\\\n", text[1])));
}

/* Unquotes a word where it lies, and ends it. Returns what follows, or NULL if a quote is open. */
static char *take_word(char *text)
{
	char *end = text, quote = '\0';
	for (; *text && (quote || !strchr(BLANKS, *text)); text++) {
		if (is_escape(text, quote)) {
			if (*++text != '\n')
				*end++ = *text;
		} else if (*text == quote) {
			quote = '\0';
		} else if (!quote && (*text == '"' || *text == '\'')) {
			quote = *text;
		} else {
			*end++ = *text;
		}
	}
	char *rest = *text ? text + 1 : text;
	*end = '\0';
	return quote ? NULL : rest;
}

int judge0_split_words(const char *text, const struct settings *settings, struct arena *arena,
		       struct strings *words, struct error *err)
{
	*words = (struct strings){ 0 };
	if (!text)
		return 0;
	char *rest = without_deleted(arena, text);
	words->items = arena_array(arena, strlen(text) / 2 + 1, sizeof *words->items);
	if (!rest || !words->items)
		return fail_memory(err);
	while (*(rest = skip_to_word(rest))) {
		words->items[words->count++] = rest;
		if (!(rest = take_word(rest)))
			return fail_invalid(err, "has a quote that is not closed");
	}
	if ((int64_t)words->count > settings->max_args)
		return fail_invalid(err, "has too many words (maximum is %" PRId64 ")",
				    settings->max_args);
	return 0;
}

int64_t judge0_unpacked_bytes(const struct settings *settings, size_t zip_size)
{
	return least(settings->judge0_extract_total_kb * KIB,
		     (int64_t)zip_size * MAX_DEFLATE_RATIO);
}

static int add_file(const struct zip_file *zipped, struct arena *arena, struct job_files *files,
		    struct error *err)
{
	struct job_file file = { .content = zipped->content, .executable = zipped->executable };
	if (file_name_check(arena, text_bytes(zipped->name), &file.name, err) < 0)
		return fail_context(err, "%.255s", zipped->name);
	if (strcmp(file.name, files->items[0].name) != 0)
		files->items[files->count++] = file;
	return 0;
}

int judge0_gather_files(const struct judge0_submission *submission, const struct settings *settings,
			struct arena *arena, struct job_files *files, struct error *err)
{
	struct bytes zip = submission->contents[CONTENT_ZIP];
	struct bytes source = submission->contents[CONTENT_SOURCE];
	struct zip_limits limits = { .file_bytes = settings->judge0_extract_file_kb * KIB,
				     .total_bytes = judge0_unpacked_bytes(settings, zip.size),
				     .count = settings->max_files };
	struct zip_files zipped = { 0 };
	if (zip.size && zip_unpack(zip, &limits, arena, &zipped, err) < 0)
		return -1;
	*files =
		(struct job_files){ arena_array(arena, zipped.count + 1, sizeof *files->items), 1 };
	if (!files->items)
		return fail_memory(err);
	files->items[0] = (struct job_file){ .name = submission->language->default_file,
					     .content = source.data ? source : text_bytes("") };
	for (size_t i = 0; i < zipped.count; i++)
		if (add_file(&zipped.items[i], arena, files, err) < 0)
			return -1;
	size_t culprit;
	return files_check(*files, &culprit, err);
}

/* Judge0's ceilings, unless our own API gives the toolchain more. */
static void limit_compiling(const struct settings *settings, struct job *job)
{
	struct stage_limits *limits = &job->program.limits[STAGE_COMPILE];
	limits->cpu_ms = greatest(limits->cpu_ms, settings->judge0_max_cpu_ms);
	limits->wall_ms = greatest(limits->wall_ms, settings->judge0_max_wall_ms);
	limits->memory_kb = greatest(limits->memory_kb, settings->judge0_max_memory_kb);
	limits->tasks = greatest(limits->tasks, settings->judge0_max_tasks);
	job->compile_output =
		(struct output_rules){ .keep_bytes = settings->judge0_max_file_kb * KIB,
				       .stop_bytes = settings->max_stream_bytes,
				       .joined = true };
}

static void limit_running(const struct judge0_submission *submission, struct job *job)
{
	const int64_t *asked = submission->limits;
	struct stage_limits *limits = &job->program.limits[STAGE_RUN];
	/* The extra time shows by how much a program missed its limit; outcome.c judges that. */
	limits->cpu_ms = greatest(asked[LIMIT_CPU_MS], asked[LIMIT_EXTRA_MS]);
	limits->wall_ms = asked[LIMIT_WALL_MS];
	limits->memory_kb = asked[LIMIT_MEMORY_KB];
	limits->stack_kb = asked[LIMIT_STACK_KB];
	limits->tasks = asked[LIMIT_TASKS];
	limits->file_kb = asked[LIMIT_FILE_KB];
	job->output = (struct output_rules){ .keep_bytes = limits->file_kb * KIB,
					     .stop_bytes = limits->file_kb * KIB,
					     .joined = submission->switches[SWITCH_REDIRECT] };
}

int judge0_make_job(const struct judge0_submission *submission, const struct settings *settings,
		    struct job *job, struct error *err)
{
	*job = job_default(settings, submission->language);
	struct arena *arena = &job->arena;
	job->input = submission->contents[CONTENT_STDIN];
	job->program.shares_compile_errors = true;
	limit_compiling(settings, job);
	limit_running(submission, job);
	struct strings *lists[STAGE_KIND_COUNT] = { &job->program.compile_args, &job->args };
	for (int i = 0; i < STAGE_KIND_COUNT; i++)
		if (judge0_split_words(submission->words[i], settings, arena, lists[i], err) < 0)
			return fail_context(err, "%s", judge0_words_names[i]);
	return judge0_gather_files(submission, settings, arena, &job->program.files, err);
}
