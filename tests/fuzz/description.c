/* A problem's description, as a draft and in its stored form. The input is its JSON. */
#include <math.h>

#include "engine/judge/scoring/tally.h"
#include "engine/problems/description/description.h"
#include "tests/fuzz/fuzz.h"

static const char content[] = "1 2\n3\nexit 0\n";

static const struct description_source *tiny_source(void)
{
	static const char manifest[] =
		"{\"format\":1,\"bundle\":\"tiny\",\"versions\":[\"1\"],\"version\":\"1\","
		"\"languages\":[{\"id\":\"sh\",\"default_file\":\"main.sh\","
		"\"extensions\":[\".sh\"],\"run\":[\"sh\"]}]}";
	static struct bundle bundle;
	static struct settings settings;
	static const struct catalog catalog = { .bundles = &bundle };
	static struct description_source source = { -1, sizeof content - 1, &catalog, &settings };
	struct error err;
	if (source.file < 0) {
		settings_defaults(&settings);
		source.file = fuzz_file(text_bytes(content));
		require(manifest_parse(&bundle.manifest, fuzz_json(text_bytes(manifest)), &err) ==
			0);
	}
	return &source;
}

static void check_range(struct file_range range)
{
	require(range.offset >= 0 && range.size >= 0 &&
		range.offset + range.size <= tiny_source()->size);
}

/* Every test passes but each third one, and every grader accepts. */
static void check_scoring(const struct judging *judging)
{
	auto_free size_t *order = calloc(judging->count, sizeof *order);
	auto_free bool *seen = calloc(judging->count, sizeof *seen);
	struct tally tally;
	struct error err;
	require(groups_order_tests(judging, order, &err) == 0 &&
		tally_open(&tally, judging, &err) == 0);
	for (size_t i = 0; i < judging->count; i++) {
		const struct test *test = &judging->tests[order[i]];
		require(!seen[order[i]] && isfinite(test->score) && test->twins < judging->count);
		seen[order[i]] = true;
		struct outcome outcome =
			i % 3 == 2 ? (struct outcome){ .verdict = VERDICT_WRONG_ANSWER }
				   : (struct outcome){ VERDICT_OK, test->score, true };
		tally_add(&tally, order[i],
			  tally_skips(&tally, order[i]) ? (struct outcome){ 0 } : outcome);
		while (tally.awaits_grader)
			tally_grade(&tally, text_bytes("AC 1"));
	}
	for (size_t i = 0; i < judging->group_count; i++)
		require(!isnan(judging->groups[i].max_score) && isfinite(tally.results[i].score));
	tally_close(&tally);
}

static void check_job(const struct description *description)
{
	const struct description_source *source = tiny_source();
	struct job_file file = { "main.sh", text_bytes("exit"), .executable = false };
	auto_job struct job job =
		job_default(source->settings, source->catalog->bundles->manifest.languages);
	job.program.files = (struct job_files){ &file, 1 };
	struct error err;
	size_t culprit;
	if (description_apply(description, &job, &err) < 0) {
		require_refusal(&err);
		return;
	}
	const struct stage_limits *run = &job.program.limits[STAGE_RUN];
	require(run->cpu_ms > 0 && run->cpu_ms <= source->settings->max_problem_timeout_ms);
	require(run->memory_kb > 0 && run->memory_kb <= source->settings->max_problem_memory_kb);
	require(files_check(job.program.files, &culprit, &err) == 0);
	for (const struct test *test = job.judging.tests;
	     test < job.judging.tests + job.judging.count; test++) {
		check_range(test->input_range);
		check_range(test->expected_range);
		for (size_t i = 0; i < test->files.count; i++)
			check_range(test->files.items[i].range);
	}
}

void fuzz_description(struct bytes input)
{
	auto_json json_object *json = fuzz_json(input);
	const struct description_source *source = tiny_source();
	for (int is_stored = 0; is_stored <= 1; is_stored++) {
		auto_description struct description description;
		struct error err;
		if ((is_stored ? description_read(&description, json, source, &err)
			       : description_read_draft(&description, json, &err)) < 0) {
			require_refusal(&err);
			continue;
		}
		fuzz_accepted++;
		check_scoring(&description.judging);
		if (is_stored)
			check_job(&description);
	}
}
