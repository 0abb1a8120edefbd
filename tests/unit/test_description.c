/* A description in its stored form: what is read, what is refused, and the job that it makes. */
#include "tests/unit/quoted_json.h"

#include <sys/mman.h>

#include "engine/problems/description/description.h"
#include "lib/units.h"

#define RANGE(offset, size) "{'offset':" #offset ",'size':" #size "}"
#define FILE_NAMED(name) "{'name':'" name "','offset':0,'size':4}"

/* Later releases must go on reading this. */
static const char format_1[] =
	"{'format':1,'title':'Sum','origin':'cms','warnings':['w'],'languages':['shell'],"
	"'limits':{'time_ms':1500,'memory_kb':2097152,'output_bytes':99,'source_bytes':8,"
	"'compile_time_ms':60000,'compile_memory_kb':5000,'checker_time_ms':7,'checker_memory_kb':"
	"6000},"
	"'time_rule':{'multiplier':5},'input_file':'in','output_file':'out','checker_args':['top'],"
	"'checkers':[{'convention':'kattis','score_file':'required','run_command':['./run'],"
	"'files':[" FILE_NAMED("run") "," FILE_NAMED(
		"a.sh") "],"
			"'built':{'language':'sh','version':'1.0.0','bundle':'x','files':"
			"[" FILE_NAMED(
				"b") "]}}],"
				     "'includes':[{'languages':['.c'],'entry':'absent'},"
				     "{'languages':['.sh'],'files':[" FILE_NAMED("grader.sh") "," FILE_NAMED(
					     "lib.sh") "],"
						       "'entry':'grader.sh','submission_name':'sum."
						       "sh','compile_args':['-x']}],"
						       "'groups':[{'name':'g','score':6,'time_ms':"
						       "20,'compare':{'absolute_tolerance':0.5}}],"
						       "'tests':[{'name':'1','sample':true,'input'"
						       ":" RANGE(0, 4) ",'answer':" RANGE(
							       4,
							       2) "},"
								  "{'name':'2','group':'g','input'"
								  ":" RANGE(
									  0,
									  4) ",'answer'"
									     ":" RANGE(
										     4,
										     2) "},"
											"{'"
											"name'"
											":'3',"
											"'grou"
											"p':'"
											"g','"
											"input"
											"'"
											":" RANGE(0, 4) ",'answer':" RANGE(
												4,
												2) "},"
												   "{'name':'4','group':'g','input':" RANGE(
													   0,
													   4) ",'answer':" RANGE(4,
																 2) ",'checker_args':['own']}]}";

static struct bundle bundle;
static struct settings settings;
static struct description_source source = {
	.size = 6, .settings = &settings, .catalog = &(const struct catalog){ .bundles = &bundle }
};

static int read_with(struct description *description, const char *path, const char *value,
		     struct error *err)
{
	auto_json json_object *json = parse_quoted(format_1), *list = parse_quoted(value);
	json_put_at(json, path, json_object_get(json_object_array_get_idx(list, 0)));
	return description_read(description, json, &source, err);
}

TEST(the_first_format_is_read)
{
	auto_description struct description description;
	struct error err;
	assert_int_equal(read_with(&description, "title", "['Sum']", &err), 0);
	const struct test *tests = description.judging.tests;
	assert_true(!tests[0].secret && tests[1].secret && tests[0].score == 0 &&
		    tests[1].score == 2);
	assert_true(tests[0].expected_range.offset == 4 &&
		    tests[0].expected_range.file == source.file);
	assert_true(!tests[0].compare && tests[1].compare->mode == COMPARE_TOKENS &&
		    tests[1].time_ms == 20);
	assert_string_equal(tests[2].checker_args.items[0], "top");
	assert_string_equal(tests[3].checker_args.items[0], "own");
	assert_true(tests[1].twins && tests[1].twins == tests[2].twins && !tests[0].twins &&
		    !tests[3].twins);
	const struct program *checker = &description.judging.checkers->program;
	assert_string_equal(checker->files.items[0].name, "a.sh");
	assert_memory_equal(checker->files.items[0].content.data, "1 2\n", 4);
	assert_true(checker->files.items[1].executable && checker->built.count == 1);
	assert_int_equal(checker->limits[STAGE_RUN].cpu_ms, 7);
	assert_true(description.time_rule.multiplier == 5 && description.time_rule.too_slow == 1.5);
}

TEST(a_build_of_another_version_is_not_used)
{
	auto_description struct description description;
	struct error err;
	assert_int_equal(read_with(&description, "checkers",
				   "[[{'convention':'cms','files':[" FILE_NAMED(
					   "a.sh") "],"
						   "'built':{'language':'sh','version':'0.9.0','"
						   "files':[" FILE_NAMED("b") "]}}]]",
				   &err),
			 0);
	assert_int_equal(description.judging.checkers->program.built.count, 0);
}

#define TESTS(fields) "[[{'name':'t','input':" RANGE(0, 1) "," fields "}]]"

TEST(a_fault_is_named_by_its_place)
{
	static const char *const rows[][3] = {
		{ "format", "[2]", "this release reads format 1" },
		{ "colour", "[1]", "colour is not a field here" },
		{ "limits.time_ms", "[null]", "limits.time_ms is required" },
		{ "limits.time_ms", "[60001]", "max_problem_timeout_ms allows 60000" },
		{ "limits.memory_kb", "[2097153]", "max_problem_memory_kb" },
		{ "limits.memory_kb", "[0]", "limits.memory_kb must be from 1" },
		{ "output_file", "['../x']", "output_file '../x'" },
		{ "passes", "[101]", "passes must be from 1 to 100" },
		{ "compare", "[{'mode':'exact','tolerance':1}]",
		  "compare.mode must be one of tokens" },
		{ "tests", "[[]]", "tests must have at least one" },
		{ "tests", "[[1]]", "tests[0] must be an object" },
		{ "tests", TESTS("'answer':" RANGE(4, 3)),
		  "tests[0].answer.size must be from 0 to 2" },
		{ "tests", TESTS("'answer':" RANGE(-1, 1)), "tests[0].answer.offset" },
		{ "tests", TESTS("'answer':{'path':'a'}"), "tests[0].answer.path is not a field" },
		{ "tests", TESTS("'group':'h'"), "tests[0].group names 'h'" },
		{ "tests", TESTS("'time_ms':60001"), "tests[0].time_ms is 60001" },
		{ "tests", TESTS("'files':[" FILE_NAMED("a") "," FILE_NAMED("a") "]"),
		  "Duplicate" },
		{ "groups", "[[{'name':'g'},{'name':'g'}]]",
		  "groups[1].name 'g' is that of an earlier" },
		{ "groups", "[[{'name':'g','parent':'g'}]]", "no group before it" },
		{ "groups", "[[{'name':'g','depends_on':['g']}]]", "'g' depends on itself" },
		{ "groups", "[[{'name':'p'},{'name':'g','parent':'p','depends_on':['p']}]]",
		  "on itself" },
		{ "scoring.grader", "['none']", "scoring.grader names 'none'" },
		{ "scoring.range", "[[2,1]]", "scoring.range must be [least, most]" },
		{ "interactor", "[{'convention':'cms','files':[" FILE_NAMED("a.sh") "]}]",
		  "input_file" },
		{ "interactor", "[{'convention':'cms','files':[" FILE_NAMED("a.zz") "]}]",
		  "like 'a.zz'" },
	};
	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		auto_description struct description description;
		struct error err = { 0 };
		assert_int_equal(read_with(&description, rows[i][0], rows[i][1], &err), -1);
		assert_mentions(err.text, rows[i][2]);
		assert_true(error_blames_input(&err));
	}
}

TEST(one_range_under_many_names_counts_for_each)
{
	auto_description struct description description;
	struct error err;
	int64_t size = source.size;
	source.size = GIB;
	int status = read_with(&description, "tests",
			       TESTS("'files':[{'name':'a','offset':0,'size':600000000},"
				     "{'name':'b','offset':0,'size':600000000}]"),
			       &err);
	source.size = size;
	assert_int_equal(status, -1);
	assert_mentions(err.text, "tests[0].files must have at most 1024 MiB together");
}

static int submit(struct job *job, const struct description *description, const char *code,
		  struct error *err)
{
	struct job_file files[] = { { "main.sh", text_bytes(code), .executable = false },
				    { "lib.sh", BYTES("mine"), .executable = false } };
	*job = job_default(&settings, bundle.manifest.languages);
	job->program.files = (struct job_files){ files, COUNT_OF(files) };
	return job_detach(job, err) < 0 ? -1 : description_apply(description, job, err);
}

TEST(a_job_takes_the_problems_files_and_limits)
{
	auto_description struct description description;
	auto_job struct job job;
	struct error err;
	assert_int_equal(read_with(&description, "title", "['Sum']", &err), 0);
	assert_int_equal(submit(&job, &description, "code", &err), 0);
	struct job_files files = job.program.files;
	assert_int_equal(files.count, 3);
	assert_string_equal(files.items[0].name, "grader.sh");
	assert_memory_equal(files_find(files, "sum.sh")->content.data, "code", 4);
	assert_memory_equal(files_find(files, "lib.sh")->content.data, "1 2\n", 4);
	assert_string_equal(job.program.compile_args.items[0], "-x");
	const struct stage_limits *run = &job.program.limits[STAGE_RUN];
	assert_true(run->cpu_ms == 1500 && run->wall_ms == 4000 && run->memory_kb == 2 * MIB);
	assert_true(job.output.stop_bytes == 99 && job_compile_output(&job)->stop_bytes > 99);
	assert_true(job.judging.hides_secrets &&
		    job.judging.total_ms > settings.max_total_timeout_ms);
}

TEST(a_submission_that_the_problem_does_not_allow_is_refused)
{
	static const char *const rows[][3] = {
		{ "limits.source_bytes", "[7]", "the problem allows 7" },
		{ "languages", "[['c','.py']]", "it allows c, .py" },
		{ "includes", "[[{'entry':'Main.sh'}]]", "a file named 'Main.sh'" },
		{ "output_only", "[true]", "name a file like '1'" },
	};
	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		auto_description struct description description;
		auto_job struct job job;
		struct error err;
		assert_int_equal(read_with(&description, rows[i][0], rows[i][1], &err), 0);
		assert_int_equal(submit(&job, &description, "code", &err), -1);
		assert_mentions(err.text, rows[i][2]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_first_format_is_read),
		cmocka_unit_test(a_build_of_another_version_is_not_used),
		cmocka_unit_test(a_fault_is_named_by_its_place),
		cmocka_unit_test(one_range_under_many_names_counts_for_each),
		cmocka_unit_test(a_job_takes_the_problems_files_and_limits),
		cmocka_unit_test(a_submission_that_the_problem_does_not_allow_is_refused),
	};
	struct error err;
	settings_defaults(&settings);
	source.file = memfd_create("problem", 0);
	json_object *manifest = parse_quoted("{'format':1,'bundle':'tiny','versions':['1'],'"
					     "version':'1','languages':[{'id':'sh',"
					     "'aliases':['shell'],'version':'1.0.0','default_file':"
					     "'main.sh','extensions':['.sh'],'run':['sh']}]}");
	if (write(source.file, "1 2\n3\n", 6) != 6 ||
	    manifest_parse(&bundle.manifest, manifest, &err) < 0)
		return EXIT_FAILURE;
	return cmocka_run_group_tests(tests, NULL, NULL);
}
