/* squashbox eval */
#include <getopt.h>

#include "cli/dataset_reader.h"
#include "cli/delegate.h"
#include "cli/eval_run.h"
#include "cli/store.h"
#include "lib/scope.h"
#include "lib/units.h"

#define MAX_JOBS 1000

struct eval_options {
	const char *config, *output;
	struct ks ks;
	int64_t jobs;
};

static bool read_count(const char **text, int64_t *number)
{
	char *end;
	*number = strtoll(*text, &end, 10);
	*text = end;
	return *number > 0 && *number <= INT32_MAX;
}

static int read_ks(const char *text, struct ks *ks, struct error *err)
{
	for (ks->count = 0; ks->count < SCORES_MAX_KS && read_count(&text, &ks->items[ks->count++]);
	     text++)
		if (*text != ',')
			return *text ? fail_invalid(err,
						    "--k takes numbers with commas between them")
				     : 0;
	return fail_invalid(err, "--k takes up to %d numbers above 0, such as 1,10,100",
			    SCORES_MAX_KS);
}

static int check_config(const char *config, struct error *err)
{
	auto_buffer struct buffer text = { 0 };
	auto_json json_object *value = NULL;
	buffer_append_text(&text, config);
	if (json_parse(&text, 10000, 16, &value, err) < 0)
		return fail_context(err, "--config");
	return json_object_is_type(value, json_type_object)
		       ? 0
		       : fail_invalid(err, "--config must be a JSON object");
}

static int read_option(int option, struct eval_options *chosen, char **argv, struct error *err)
{
	const char *text = optarg;
	switch (option) {
	case 'c':
		chosen->config = text;
		return check_config(text, err);
	case 'o':
		chosen->output = text;
		return 0;
	case 'k':
		return read_ks(text, &chosen->ks, err);
	case 'j':
		return cli_read_count("--jobs", text, MAX_JOBS, &chosen->jobs, err);
	default:
		return cli_bad_option(option, argv, err);
	}
}

static const struct store_entry *task_of(const struct dataset *dataset, json_object *sample)
{
	const char *id = json_object_get_string(json_at(sample, "task_id"));
	return id ? stored_find(&dataset->store, id) : NULL;
}

static int check_sample(const struct dataset *dataset, json_object *sample, struct error *err)
{
	const char *id = json_object_get_string(json_at(sample, "task_id"));
	if (!id || !json_text_at(sample, "completion", NULL))
		return fail_invalid(err,
				    "a sample needs a task_id, and a completion that is a string");
	return task_of(dataset, sample)
		       ? 0
		       : fail_invalid(err, "%s has no task %.200s", dataset->name, id);
}

/* All are checked before the first runs. */
static int read_samples(const char *path, struct evaluation *evaluation, struct arena *arena,
			struct error *err)
{
	auto_row_reader struct row_reader reader = { 0 };
	if (row_reader_open(&reader, path, err) < 0)
		return -1;
	json_object *sample;
	for (int found; (found = row_reader_next(&reader, &sample, err));) {
		if (found < 0 || !json_add(evaluation->samples, NULL, sample))
			return found < 0 ? -1 : fail_memory(err);
		if (check_sample(evaluation->dataset, sample, err) < 0)
			return row_reader_blame(&reader, err);
	}
	size_t count = json_count(evaluation->samples);
	if (!count)
		return fail_invalid(err, "%s has no samples", reader.path);
	if (!(evaluation->outcomes = arena_array(arena, count, sizeof *evaluation->outcomes)))
		return fail_memory(err);
	for (size_t i = 0; i < count; i++)
		evaluation->outcomes[i].task =
			task_of(evaluation->dataset,
				json_object_array_get_idx(evaluation->samples, i))
				->id;
	return 0;
}

static int print_metrics(const struct evaluation *evaluation, struct ks ks, struct error *err)
{
	auto_json json_object *metrics = json_object_new_object();
	scores_add(metrics, evaluation->outcomes, json_count(evaluation->samples), ks);
	size_t tasks = (size_t)json_object_get_int64(json_at(metrics, "tasks")),
	       all = evaluation->dataset->store.count;
	if (tasks < all)
		fprintf(stderr, "squashbox: the samples cover %zu of the dataset's %zu tasks\n",
			tasks, all);
	if ((size_t)json_object_object_length(metrics) < 3 + ks.count)
		fputs("squashbox: a pass@k is left out when some task has fewer than k samples\n",
		      stderr);
	return cli_print_json(metrics, err);
}

static int evaluate(struct cli *cli, const char *name, const char *path,
		    const struct eval_options *chosen, struct error *err)
{
	auto_dataset struct dataset dataset = DATASET_EMPTY;
	if (dataset_open(&dataset, &cli->settings, name, NULL, err) < 0 &&
	    err->kind != ERROR_INVALID)
		return -1;
	if (!dataset.family || !dataset.store.count)
		return fail_invalid(
			err, "no dataset was imported as %s; see `squashbox dataset --help`", name);
	auto_json json_object *samples = json_object_new_array();
	auto_catalog struct catalog *catalog = store_catalog(cli, err);
	struct evaluation evaluation = { &dataset, catalog, chosen->config,   samples,
					 NULL,	   stdout,  (int)chosen->jobs };
	if (!catalog || delegate_cgroup(cli, err) < 0 ||
	    read_samples(path, &evaluation, &cli->arena, err) < 0)
		return -1;
	/* It may hold the only copy of the samples, or earlier results. */
	auto_file FILE *output = chosen->output ? fopen(chosen->output, "wxe") : NULL;
	if (chosen->output && !output)
		return fail_errno(err, "create %s", chosen->output);
	evaluation.output = output ? output : stdout;
	return eval_run(cli, &evaluation, err) < 0 ? -1
						   : print_metrics(&evaluation, chosen->ks, err);
}

static int run_eval(struct cli *cli, int argc, char **argv, struct error *err)
{
	static const struct option options[] = {
		{ "config", required_argument, NULL, 'c' },
		{ "output", required_argument, NULL, 'o' },
		{ "k", required_argument, NULL, 'k' },
		{ "jobs", required_argument, NULL, 'j' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	/* More than the CPUs, so that a sample is ready whenever one is free; the queue does the
	 * rest. */
	struct eval_options chosen = { .config = "{}",
				       .jobs = least(2 * sysconf(_SC_NPROCESSORS_ONLN), MAX_JOBS) };
	for (int option; (option = getopt_long(argc, argv, ":hj:k:o:", options, NULL)) != -1;) {
		if (option == 'h')
			return cli_help(argv[0]);
		if (read_option(option, &chosen, argv, err) < 0)
			return -1;
	}
	if (optind != argc - 2)
		return fail_invalid(err,
				    "eval takes a dataset and a file; see `squashbox eval --help`");
	return evaluate(cli, argv[optind], argv[optind + 1], &chosen, err);
}

const struct command command_eval = {
	.name = "eval",
	.arguments = "DATASET SAMPLES [OPTION...]",
	.summary =
		"judge a model's samples on an imported dataset, and print pass@k\n"
		"\n"
		"SAMPLES has a JSON object with task_id and completion on each line. Each is "
		"printed\n"
		"again with its result, and a last line has the scores.\n"
		"\n"
		"  --config JSON   as for /submit, such as '{\"extra\": {\"is_freeform\": true}}'\n"
		"  --k LIST        the k of pass@k, such as 1,10,100\n"
		"  --output FILE   write the results to this new file, and print only the scores\n"
		"  --jobs N        judge at most N samples at once",
	.run = run_eval,
};
