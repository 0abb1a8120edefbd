/* A job owns its description, and can be written down and read back. */
#include "tests/unit/check.h"

#include "engine/job_json.h"

#define LIMITS(cpu) "{'cpu_ms':" #cpu ",'wall_ms':2,'memory_kb':3,'tasks':4,'disk_kb':5}"
#define PROGRAM(content)                                                        \
	"{'language':{'bundle':'tiny','version':'1','dialect':'','id':'sh'},"   \
	"'files':[{'name':'main.sh','content':" content ",'executable':true}]," \
	"'compile_args':['-O'],'env':['A=b'],'compile':" LIMITS(6) ",'run':" LIMITS(7) "}"

#define GROUP(name, aggregation, needs)                              \
	"{'name':'" name "','score':2.5,'aggregation':'" aggregation \
	"','stop_on_reject':true,'depends_on':[" needs "]}"

/* Later releases must go on reading this. */
static const char format_1[] = "{'format':1,'program':" PROGRAM(
	"'\\u00e9\\u0000'") ","
			    "'packages':{'names':['six'],'install_only':false,"
			    "'installer':{'name':'i','content':'x','executable':false},'command':['"
			    "sh']},"
			    "'run_files':[{'name':'/tmp/a','content':{'base64':'/"
			    "wA='},'executable':false}],"
			    "'input':'shared','args':['one',{'base64':'/w=='}],'fetch':['*.png'],"
			    "'keep_bytes':8,'stop_bytes':9,'merged':true,'live':false,'unbuffered':"
			    "true,"
			    "'judging':{'tests':[{'files':[]},"
			    "{'name':'own','input':'','args':[],'expected':'','files':[]}],"
			    "'compare':{'mode':'tokens','ignore_case':true,'tolerance':0.25},'by_"
			    "line_values':false,"
			    "'checker':" PROGRAM(
				    "'check'") ",'stop_on_failure':true,'total_ms':10}}";

static struct bundle bundle;
static const struct catalog catalog = { .bundles = &bundle };

static json_object *parse(const char *quoted)
{
	auto_buffer struct buffer text = { 0 };
	for (const char *at = quoted; *at; at++)
		buffer_append(&text, *at == '\'' ? "\"" : at, 1);
	json_object *json = NULL;
	struct error err;
	assert_int_equal(json_parse(&text, 1000, 16, &json, &err), 0);
	return json;
}

static void assert_bytes(struct bytes found, struct bytes wanted)
{
	assert_int_equal(found.size, wanted.size);
	assert_memory_equal(found.data, wanted.data, wanted.size);
}

TEST(format_1_is_read_whole_and_outlasts_its_json)
{
	auto_job struct job job;
	struct error err;
	json_object *json = parse(format_1);
	assert_int_equal(job_from_json(json, &catalog, &job, &err), 0);
	json_object_put(json);

	assert_ptr_equal(job.program.language, bundle.manifest.languages);
	assert_bytes(job.program.files.items[0].content, BYTES("\xc3\xa9\0"));
	assert_int_equal(job.program.limits[STAGE_RUN].cpu_ms, 7);
	assert_bytes(job.run_files.items[0].content, BYTES("\xff\0"));
	assert_string_equal(job.args.items[1], "\xff");
	const struct test *tests = job.judging.tests;
	assert_true(test_shares_input(&tests[0], &job) && test_shares_args(&tests[0], &job));
	assert_null(tests[0].expected.data);
	assert_true(tests[1].expected.data && !tests[1].input.size && !tests[1].args.count);
	assert_null(job.judging.interactor);

	auto_json json_object *written = job_to_json(&job, &err), *original = parse(format_1);
	assert_true(json_object_equal(written, original));
}

TEST(the_later_fields_are_optional_and_are_kept)
{
	static const char *const later[][2] = {
		{ "program.run.stack_kb", "[11]" },
		{ "program.compile.file_kb", "[12]" },
		{ "program.shares_compile_errors", "[true]" },
		{ "joined", "[true]" },
		{ "judging.checks_syntax", "[true]" },
		{ "judging.function", "['Solution.f']" },
		{ "judging.checker.convention", "['testlib']" },
		{ "judging.checker.points", "['percent']" },
		{ "judging.groups", "[[" GROUP("", "sum", "") "," GROUP("a", "min", "2") "," GROUP(
					    "b", "sum", "") "]]" },
		{ "judging.tests", "[[{'files':[],'group':1,'score':2.5,'capped':true}]]" },
		{ "compile_output",
		  "[{'keep_bytes':13,'stop_bytes':14,'merged':false,'joined':true}]" },
	};
	auto_json json_object *json = parse(format_1);
	auto_job struct job old, job;
	struct error err;
	assert_int_equal(job_from_json(json, &catalog, &old, &err), 0);
	assert_false(old.program.limits[STAGE_RUN].stack_kb ||
		     old.program.limits[STAGE_COMPILE].file_kb ||
		     old.program.shares_compile_errors || old.output.joined);
	assert_ptr_equal(job_compile_output(&old), &old.output);

	for (size_t i = 0; i < COUNT_OF(later); i++) {
		auto_json json_object *value = parse(later[i][1]);
		json_put_at(json, later[i][0],
			    json_object_get(json_object_array_get_idx(value, 0)));
	}
	assert_int_equal(job_from_json(json, &catalog, &job, &err), 0);
	assert_int_equal(job.program.limits[STAGE_RUN].stack_kb, 11);
	assert_int_equal(job.program.limits[STAGE_COMPILE].file_kb, 12);
	assert_true(job.program.shares_compile_errors && job.output.joined &&
		    job.judging.checks_syntax);
	assert_string_equal(job.judging.function, "Solution.f");
	assert_int_equal(job_compile_output(&job)->stop_bytes, 14);
	assert_true(job.judging.checkers->points == POINTS_PERCENT &&
		    job.judging.tests->group == 1);
	assert_int_equal(job.judging.groups[1].depends_on.items[0], 2);
	auto_json json_object *written = job_to_json(&job, &err);
	assert_true(json_object_equal(written, json));
}

TEST(a_detached_job_borrows_nothing)
{
	struct settings settings;
	settings_defaults(&settings);
	auto_job struct job job = job_default(&settings, bundle.manifest.languages);
	char text[] = "before";
	const char *words[] = { text };
	struct job_file file = { text, text_bytes(text), .executable = false };
	struct checker checker = { job.program, CONVENTION_KATTIS, .args = { words, 1 } };
	checker.program.files = job.program.files = job.run_files = (struct job_files){ &file, 1 };
	job.args = job.fetch = job.program.env = job.program.compile_args = job.packages.names =
		job.packages.command = (struct strings){ words, 1 };
	job.packages.installer = file;
	job.input = file.content;
	struct test test = { text,	   { text, 2 },	 { (const char *[]){ text }, 1 },
			     { &file, 1 }, file.content, .group = 1 };
	size_t dependency = 0;
	struct group groups[] = { { .name = "" }, { text, .depends_on = { &dependency, 1 } } };
	job.judging = (struct judging){ .tests = &test,
					.count = 1,
					.groups = groups,
					.group_count = 2,
					.checkers = &checker,
					.interactor = &checker,
					.total_ms = 1 };

	struct error err;
	auto_json json_object *before = job_to_json(&job, &err);
	assert_int_equal(job_detach(&job, &err), 0);
	memset(text, 'x', strlen(text));
	memset(&test, 0, sizeof test);
	memset(&checker, 0, sizeof checker);
	memset(&file, 0, sizeof file);
	memset(groups, 0, sizeof groups);
	dependency = 1;
	words[0] = NULL;
	auto_json json_object *after = job_to_json(&job, &err);
	assert_true(before && json_object_equal(before, after));
}

TEST(a_job_that_cannot_be_honoured_is_refused_by_its_cause)
{
	static const struct {
		const char *path, *value, *said;
		enum error_kind kind;
	} cases[] = {
		{ "format", "[2]", "format 2", ERROR_UNSUPPORTED },
		{ "program.language.version", "['2']", "tiny@2", ERROR_NOT_FOUND },
		{ "program.run.memory_kb", "[0]", "memory_kb", ERROR_INVALID },
		{ "program.run.file_kb", "[-1]", "file_kb", ERROR_INVALID },
		{ "compile_output", "[{}]", "keep_bytes", ERROR_INVALID },
		{ "program.files", "[[]]", "files", ERROR_INVALID },
		{ "input", "[{'base64':'*'}]", "input", ERROR_INVALID },
		{ "args", "[['a\\u0000b']]", "damaged", ERROR_INVALID },
		{ "judging.compare.mode", "['near']", "mode", ERROR_INVALID },
		{ "judging.tests", "[[7]]", "damaged", ERROR_INVALID },
		{ "judging.groups", "[[" GROUP("", "sum", "1") "]]", "damaged", ERROR_INVALID },
		{ "judging", "[null]", "judging", ERROR_INVALID },
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		auto_json json_object *json = parse(format_1), *value = parse(cases[i].value);
		json_put_at(json, cases[i].path,
			    json_object_get(json_object_array_get_idx(value, 0)));
		auto_job struct job job;
		struct error err;
		assert_int_equal(job_from_json(json, &catalog, &job, &err), -1);
		assert_int_equal(err.kind, cases[i].kind);
		assert_mentions(err.text, cases[i].said);
	}
}

static int install([[maybe_unused]] void **state)
{
	struct error err;
	return manifest_parse(&bundle.manifest,
			      parse("{'format':1,'bundle':'tiny','description':'Tiny','versions':['"
				    "1'],'version':'1',"
				    "'languages':[{'id':'sh','version':'1.0.0','default_file':'"
				    "main.sh','extensions':['.sh'],'run':['sh']}]}"),
			      &err);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(format_1_is_read_whole_and_outlasts_its_json),
		cmocka_unit_test(the_later_fields_are_optional_and_are_kept),
		cmocka_unit_test(a_detached_job_borrows_nothing),
		cmocka_unit_test(a_job_that_cannot_be_honoured_is_refused_by_its_cause),
	};
	return cmocka_run_group_tests(tests, install, NULL);
}
