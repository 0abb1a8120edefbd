/* QDUOJ: an export, which is problem.json beside testcase/, or the bare tests that it takes. */
#include "engine/problems/import/importer.h"
#include "lib/units.h"

#define ROOT_FILE "problem.json"
#define VALUES_MAX 200000
#define DEPTH_MAX 32

static const char *recognise_qduoj(const struct package *package, const char *folder)
{
	return package_first_of(package, folder, NAMES("testcase/"))
		       ? package_first_of(package, folder, NAMES(ROOT_FILE))
		       : NULL;
}

static int read_root_file(struct draft *draft, json_object **out, struct error *err)
{
	struct package_file *file = package_find(draft->package, ROOT_FILE);
	auto_buffer struct buffer json = { 0 };
	char *text = "{}";
	if (file && package_read_text(draft->package, file, &text, err) < 0)
		return -1;
	buffer_append_text(&json, text);
	if (json_parse(&json, VALUES_MAX, DEPTH_MAX, out, err) < 0)
		return fail_context(err, ROOT_FILE);
	return draft_check_type(*out, json_type_object, ROOT_FILE, err);
}

/* `source` has `language` and `code`. Returns 0 if the language is not installed. */
static int fill_program(struct draft *draft, json_object *source, json_object *program,
			struct error *err)
{
	const char *name = "", *code = NULL;
	if (json_get_text(source, "language", &name, err) < 0 ||
	    json_get_text(source, "code", &code, err) < 0)
		return -1;
	if (!code)
		return fail_invalid(err, "code is missing");
	const struct language *language = draft_language_named(draft, name);
	if (!language)
		return 0;
	json_add_text(program, "language", language->id);
	json_add_text(draft_add_inline(draft_list(program, "files"), NULL, code), "name",
		      language->default_file);
	return 1;
}

static int add_checker(struct draft *draft, json_object *spj, struct error *err)
{
	json_object *checker = draft_append(draft->description, "checkers");
	int status = fill_program(draft, spj, checker, err);
	if (!status)
		return fail_as(err, ERROR_UNSUPPORTED, "spj is in %.50s, which is not installed",
			       json_text_at(spj, "language", "no language"));
	json_add_text(checker, "convention", "qduoj");
	return status < 0 ? fail_context(err, "spj") : 0;
}

static int add_answers(struct draft *draft, json_object *answers, struct error *err)
{
	for (size_t i = 0; i < json_count(answers); i++) {
		json_object *answer = json_object_array_get_idx(answers, i);
		auto_json json_object *program = json_object_new_object();
		int status = fill_program(draft, answer, program, err);
		if (status < 0)
			return fail_context(err, "answers[%zu]", i);
		if (!status) {
			draft_warn(draft,
				   "the answer in %.50s is left out, as that is not installed",
				   json_text_at(answer, "language", "no language"));
			continue;
		}
		json_add_text(program, "name", arena_printf(draft->arena, "answers/%zu", i + 1));
		json_add_text(program, "label", "accepted");
		draft_append_names(draft_append(program, "expect"), "permitted", NAMES("ok"));
		json_add(draft_list(draft->description, "submissions"), NULL,
			 json_object_get(program));
	}
	return 0;
}

/* QDUOJ takes 1.in, 2.in and so on, and gives them the scores in that order. */
static int add_tests(struct draft *draft, json_object *problem, struct error *err)
{
	const char *folder = package_has_folder(draft->package, "testcase") ? "testcase/" : "";
	bool has_checker = json_at(problem, "spj") || draft->options->has_checker;
	bool has_scores = strcmp(json_text_at(problem, "rule_type", ""), "OI") == 0;
	json_object *scores = json_at(problem, "test_case_score");
	size_t count = 0;
	for (struct package_file *input;
	     (input = package_find(draft->package, "%s%zu.in", folder, count + 1)); count++) {
		struct package_file *answer =
			package_find(draft->package, "%s%zu.out", folder, count + 1);
		if (!answer && !has_checker)
			return fail_invalid(err, "%s has no .out file", input->path);
		json_object *test = draft_append(draft->description, "tests");
		json_add_text(test, "name", input->name);
		draft_add_content(test, "input", input, true);
		if (answer)
			draft_add_content(test, "answer", answer, true);
		double score = 0;
		if (has_scores && count < json_count(scores) &&
		    yaml_get_number(json_object_array_get_idx(scores, count), "score", 0, 1e9,
				    &score, err) < 0)
			return fail_context(err, ROOT_FILE ": test_case_score[%zu]", count);
		if (has_scores)
			json_add(test, "score", json_object_new_double(score));
	}
	if (!count)
		return fail_invalid(err, "the package has no file %s1.in", folder);
	if ((scores || has_scores) && json_count(scores) != count)
		return fail_invalid(err, ROOT_FILE " lists %zu tests, but the package has %zu",
				    json_count(scores), count);
	return 0;
}

static int read_settings(struct draft *draft, json_object *problem, struct error *err)
{
	int64_t time_ms = 0, memory_kb = 0;
	const char *title = NULL;
	json_object *spj = NULL, *answers = NULL, *templates = NULL;
	int rule;
	if (draft_get_ms(problem, "time_limit", 1, &time_ms, err) < 0 ||
	    draft_get_kb(problem, "memory_limit", MIB, &memory_kb, err) < 0 ||
	    json_get_text(problem, "title", &title, err) < 0 ||
	    json_get_choice(problem, "rule_type", NAMES("ACM", "OI"), 2, &rule, err) < 0 ||
	    json_get(problem, "spj", json_type_object, &spj, err) < 0 ||
	    json_get(problem, "answers", json_type_array, &answers, err) < 0 ||
	    json_get(problem, "template", json_type_object, &templates, err) < 0 ||
	    (spj && add_checker(draft, spj, err) < 0) || add_answers(draft, answers, err) < 0)
		return -1;
	json_add_text(draft->description, "title", title);
	if (time_ms)
		json_add_int(draft_object(draft->description, "limits"), "time_ms", time_ms);
	if (memory_kb)
		json_add_int(draft_object(draft->description, "limits"), "memory_kb", memory_kb);
	if (templates && json_object_object_length(templates))
		draft_warn(draft, ROOT_FILE ": template is not put around a submission, which must "
					    "be a whole program");
	return 0;
}

static int import_qduoj(struct draft *draft, struct error *err)
{
	auto_json json_object *problem = NULL;
	if (read_root_file(draft, &problem, err) < 0)
		return -1;
	draft_warn_of_keys(draft, problem, ROOT_FILE,
			   NAMES("display_id", "title", "description", "tags", "input_description",
				 "output_description", "test_case_score", "hint", "time_limit",
				 "memory_limit", "samples", "template", "spj", "rule_type",
				 "source", "answers"));
	if (read_settings(draft, problem, err) < 0)
		return fail_context(err, ROOT_FILE);
	json_add_text(draft_object(draft->description, "compare"), "mode", "trimmed");
	json_object *include = draft_append(draft->description, "includes");
	draft_append_names(include, "languages", NAMES(".c", ".cpp"));
	draft_append_names(include, "compile_args", NAMES("-DONLINE_JUDGE"));
	return add_tests(draft, problem, err);
}

const struct importer qduoj_importer = { "qduoj", recognise_qduoj, import_qduoj };
