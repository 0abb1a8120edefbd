#include "fcgi/judge0/outcome.h"

#include <signal.h>
#include <stdio.h>

#include "lib/json/stream.h"
#include "lib/units.h"

#define KILLED_CODE (128 + SIGKILL)

/* What Ruby's rstrip takes away. */
static bool is_space(char byte)
{
	return byte == '\0' || byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static struct bytes strip_end(struct bytes text)
{
	while (text.size && is_space(text.data[text.size - 1]))
		text.size--;
	return text;
}

static struct bytes take_line(struct bytes *text)
{
	const char *start = text->data, *end = memchr(start, '\n', text->size);
	size_t size = end ? (size_t)(end + 1 - start) : text->size;
	*text = (struct bytes){ start + size, text->size - size };
	return strip_end((struct bytes){ start, size });
}

/* White space counts, except at the end of a line or of the whole. */
static bool outputs_match(struct bytes expected, struct bytes actual)
{
	expected = strip_end(expected);
	actual = strip_end(actual);
	while (expected.size && actual.size) {
		struct bytes wanted = take_line(&expected), line = take_line(&actual);
		if (wanted.size != line.size || memcmp(wanted.data, line.data, line.size) != 0)
			return false;
	}
	return !expected.size && !actual.size;
}

static struct bytes stream_of(const struct stage_result *stage, enum stream stream)
{
	return buffer_bytes(&stage->outputs[stream].kept);
}

/* How a program ended, as isolate would tell it. */
struct ending {
	enum judge0_status status;
	int code, signal;
	char message[160];
};

static struct ending by_signal(int signal)
{
	struct ending ending = { .status = signal == SIGSEGV   ? STATUS_SIGSEGV
					   : signal == SIGXFSZ ? STATUS_SIGXFSZ
					   : signal == SIGFPE  ? STATUS_SIGFPE
					   : signal == SIGABRT ? STATUS_SIGABRT
							       : STATUS_OTHER_SIGNAL,
				 .signal = signal };
	snprintf(ending.message, sizeof ending.message, "Caught fatal signal %d", signal);
	return ending;
}

static struct ending by_code(int code)
{
	struct ending ending = { .status = STATUS_NONZERO_EXIT, .code = code };
	snprintf(ending.message, sizeof ending.message, "Exited with error status %d", code);
	return ending;
}

static struct ending ending_of(const struct judge0_submission *submission,
			       const struct stage_result *run)
{
	struct bytes expected = submission->contents[CONTENT_EXPECTED];
	/* Clients know too much memory by this code. */
	if (run->verdict == VERDICT_MEMORY_LIMIT)
		return by_code(KILLED_CODE);
	if (run->verdict == VERDICT_OUTPUT_LIMIT)
		return by_signal(SIGXFSZ);
	if (run->verdict == VERDICT_TIME_LIMIT ||
	    run->cpu_us > submission->limits[LIMIT_CPU_MS] * US_PER_MS)
		return (struct ending){ STATUS_TIME_LIMIT, .message = "Time limit exceeded" };
	if (run->verdict == VERDICT_WALL_TIME_LIMIT)
		return (struct ending){ STATUS_TIME_LIMIT,
					.message = "Time limit exceeded (wall clock)" };
	if (run->verdict != VERDICT_OK)
		return run->verdict == VERDICT_SIGNAL ? by_signal(run->signal) : by_code(run->code);
	bool is_right = !expected.data || outputs_match(expected, stream_of(run, STREAM_STDOUT));
	return (struct ending){ .status = is_right ? STATUS_ACCEPTED : STATUS_WRONG_ANSWER };
}

enum judge0_status judge0_judge(const struct judge0_submission *submission,
				const struct job_result *result)
{
	if (result->verdict == VERDICT_INTERNAL_ERROR)
		return STATUS_INTERNAL_ERROR;
	return build_succeeded(&result->build) ? ending_of(submission, &result->run).status
					       : STATUS_COMPILATION_ERROR;
}

static void lend_content(json_object *result, const char *name, struct bytes content)
{
	if (content.size)
		json_lend_bytes(result, name, content, ENCODING_BASE64);
}

static void add_message(json_object *result, const char *message)
{
	if (*message)
		json_add_bytes(result, "message", text_bytes(message), ENCODING_BASE64);
}

static int64_t rounded_ms(int64_t us)
{
	return (us + US_PER_MS / 2) / US_PER_MS;
}

static void add_run(json_object *result, const struct judge0_submission *submission,
		    const struct stage_result *run, struct judge0_usage usage)
{
	struct ending ending = ending_of(submission, run);
	lend_content(result, "stdout", stream_of(run, STREAM_STDOUT));
	lend_content(result, "stderr", stream_of(run, STREAM_STDERR));
	add_message(result, ending.message);
	json_add_int(result, "time", rounded_ms(usage.cpu_us / usage.runs));
	json_add_int(result, "wall_time", rounded_ms(run->wall_us));
	json_add_int(result, "memory", usage.memory_kb / usage.runs);
	json_add_int(result, "exit_code", ending.code);
	if (ending.signal)
		json_add_int(result, "exit_signal", ending.signal);
}

/* A compiler that we stopped could not say why. */
static struct bytes compile_output(const struct stage_result *compile)
{
	switch (compile->verdict) {
	case VERDICT_TIME_LIMIT:
	case VERDICT_WALL_TIME_LIMIT:
		return text_bytes("Compilation time limit exceeded.");
	case VERDICT_MEMORY_LIMIT:
		return text_bytes("Compilation memory limit exceeded.");
	case VERDICT_OUTPUT_LIMIT:
		return text_bytes("Compilation output limit exceeded.");
	default:
		return stream_of(compile, STREAM_STDOUT);
	}
}

static int set_ending(json_object *result, enum judge0_status status, struct job_ending *ending,
		      struct error *err)
{
	char outcome[16];
	snprintf(outcome, sizeof outcome, "%d", status);
	return job_ending_set(ending, result, outcome, err);
}

int judge0_end_with_fault(const char *message, struct job_ending *ending, struct error *err)
{
	json_object *result = json_object_new_object();
	add_message(result, message);
	return set_ending(result, STATUS_INTERNAL_ERROR, ending, err);
}

int judge0_end(const struct judge0_submission *submission, const struct job_result *result,
	       struct judge0_usage usage, struct job_ending *ending, struct error *err)
{
	enum judge0_status status = judge0_judge(submission, result);
	if (status == STATUS_INTERNAL_ERROR) {
		const char *fault = job_fault(result);
		ending->is_our_fault = true;
		return judge0_end_with_fault(fault ? fault : "the sandbox failed", ending, err);
	}
	json_object *stored = json_object_new_object();
	lend_content(stored, "compile_output", compile_output(&result->build.compile));
	if (status != STATUS_COMPILATION_ERROR)
		add_run(stored, submission, &result->run, usage);
	return set_ending(stored, status, ending, err);
}
