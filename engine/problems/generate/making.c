#include "engine/problems/generate/making.h"

#include <inttypes.h>
#include <stdio.h>

#define USUAL_OUTPUT_BYTES (64 * MIB)
#define GROWTH 4
#define QUOTED_BYTES 300

static int64_t most_output_bytes(const struct making *making)
{
	return least(making->source.settings->max_package_file_bytes, PROBLEM_MAX_OUTPUT_BYTES);
}

struct allowance allowance_start(const struct making *making, int64_t memory_kb)
{
	return (struct allowance){ least(USUAL_OUTPUT_BYTES, most_output_bytes(making)),
				   greatest(memory_kb, making->builder->limits.memory_kb) };
}

static bool has_written_too_much(const struct stage_result *result)
{
	return result->verdict == VERDICT_OUTPUT_LIMIT || result->limit_met == SOFT_LIMIT_DISK ||
	       result->files_dropped;
}

static bool grow(int64_t *amount, int64_t most)
{
	if (*amount >= most)
		return false;
	*amount = least(GROWTH * *amount, most);
	return true;
}

bool allowance_grow(const struct making *making, const struct stage_result *result,
		    struct allowance *allowance)
{
	if (has_written_too_much(result))
		return grow(&allowance->output_bytes, most_output_bytes(making));
	return result->verdict == VERDICT_MEMORY_LIMIT &&
	       grow(&allowance->memory_kb, making->source.settings->max_problem_memory_kb);
}

static int check_size(const struct making *making, const char *test, int64_t size,
		      struct error *err)
{
	const struct settings *settings = making->source.settings;
	if (size > settings->max_package_file_bytes)
		return fail_as(err, ERROR_TOO_LARGE,
			       "a generated file of test %.80s exceeds max_package_file_bytes, "
			       "which is %" PRId64,
			       test, settings->max_package_file_bytes);
	if (making->source.size + making->made_bytes + size > settings->max_package_bytes)
		return fail_as(err, ERROR_TOO_LARGE,
			       "with what is generated for test %.80s, the package exceeds "
			       "max_package_bytes, which is %" PRId64,
			       test, settings->max_package_bytes);
	return 0;
}

int making_keep(struct making *making, const char *test, json_object *content,
		struct file_range bytes, struct error *err)
{
	struct problem_range range;
	pthread_mutex_lock(&making->lock);
	int status = check_size(making, test, bytes.size, err);
	if (status == 0)
		status = writer_add_range(making->builder->writer, bytes.file, bytes.offset,
					  bytes.size, &range, err);
	if (status == 0) {
		making->made_bytes += bytes.size;
		content_set_range(content, range);
	}
	pthread_mutex_unlock(&making->lock);
	return status;
}

int making_fail(const char *role, const char *test, const struct stage_result *result,
		const struct output *complaint, const struct allowance *allowance,
		struct error *err)
{
	if (result->fault)
		return fail(err, "run %s: %s", role, result->fault);
	if (has_written_too_much(result))
		return fail_as(err, ERROR_TOO_LARGE,
			       "%s failed on test %.80s: it wrote more than %" PRId64 " bytes",
			       role, test, allowance->output_bytes);
	char how[48], name[16];
	if (result->verdict == VERDICT_RUNTIME_ERROR)
		snprintf(how, sizeof how, "exit code %d", result->code);
	else
		snprintf(how, sizeof how, "%s",
			 result->verdict == VERDICT_SIGNAL ? signal_name(result->signal, name)
							   : verdict_names[result->verdict]);
	struct bytes said = bytes_trim(output_bytes(complaint, ENCODING_UTF8));
	/* A traceback ends with its cause. */
	size_t cut = said.size > QUOTED_BYTES ? said.size - QUOTED_BYTES : 0;
	return fail_invalid(err, "%s failed on test %.80s with %s%s%s%.*s", role, test, how,
			    said.size ? ": " : "", cut ? "..." : "", (int)(said.size - cut),
			    said.data + cut);
}

int generate_missing(struct builder *builder, struct error *err)
{
	struct making making = { builder, builder_source(builder), PTHREAD_MUTEX_INITIALIZER, 0 };
	return run_generators(&making, err) < 0 ? -1 : run_main_solution(&making, err);
}
