/* What DOMjudge adds: domjudge-problem.ini, .timelimit, and tags in the submissions. */
#include <ini.h>
#include <math.h>

#include "engine/problems/import/kattis/kattis.h"
#include "lib/scope.h"
#include "lib/units.h"

#define INI "domjudge-problem.ini"
#define USUAL_TIME_MS 10000
#define TAGGED_BYTES (256 * KIB)

static int keep_value(void *values, [[maybe_unused]] const char *section, const char *key,
		      const char *value)
{
	size_t size = strlen(value);
	bool is_quoted = size > 1 && strchr("'\"", *value) && value[size - 1] == *value;
	struct bytes text = { value + is_quoted, size - 2 * (size_t)is_quoted };
	if (text.size)
		json_add_bytes(values, key, text, ENCODING_UTF8);
	return 1;
}

static int read_ini(struct kattis *kattis, json_object *values, struct error *err)
{
	struct package_file *file = package_find(kattis->draft->package, INI);
	char *text;
	if (!file)
		return 0;
	if (package_read_text(kattis->draft->package, file, &text, err) < 0)
		return -1;
	int bad_line = ini_parse_string(text, keep_value, values);
	if (bad_line)
		return fail_invalid(err, INI ": line %d is not like `timelimit = 2`", bad_line);
	for (const char *const *key = NAMES("special_run", "special_compare"); *key; key++)
		if (json_at(values, *key) && !kattis->has_validator)
			return fail_as(err, ERROR_UNSUPPORTED,
				       INI ": %s names a program outside the package; put it in "
					   "output_validators/",
				       *key);
		else if (json_at(values, *key))
			draft_warn(kattis->draft, INI ": %s gives way to the package's validator",
				   *key);
	/* The last ones place the problem in a contest. */
	draft_warn_of_keys(kattis->draft, values, INI,
			   NAMES("name", "timelimit", "special_run", "special_compare",
				 "externalid", "probid", "short-name", "color", "points",
				 "allow_submit", "allow_judge"));
	return 0;
}

static int read_timelimit_file(struct kattis *kattis, json_object *values, struct error *err)
{
	struct package_file *file = package_find(kattis->draft->package, ".timelimit");
	char *text;
	if (!file)
		return 0;
	if (package_read_text(kattis->draft->package, file, &text, err) < 0)
		return -1;
	json_add_bytes(values, ".timelimit", bytes_trim(text_bytes(text)), ENCODING_UTF8);
	return 0;
}

/* The first that is offered holds. */
static void offer_time_limit(struct draft *draft, int64_t time_ms, const char *source)
{
	json_object *limits = json_at(draft->description, "limits");
	int64_t held_ms = json_object_get_int64(json_at(limits, "time_ms"));
	if (time_ms && !held_ms)
		json_add_int(limits, "time_ms", time_ms);
	else if (time_ms && time_ms != held_ms)
		draft_warn(draft, "%s says %g s, but the package also says %g s, which holds",
			   source, (double)time_ms / 1000, (double)held_ms / 1000);
}

bool domjudge_has_files(const struct package *package)
{
	return package_first_of(package, "", NAMES(INI, ".timelimit", "submissions.json"));
}

int domjudge_read_settings(struct kattis *kattis, struct error *err)
{
	struct draft *draft = kattis->draft;
	auto_json json_object *values = json_object_new_object();
	int64_t ini_ms = 0, file_ms = 0;
	if (read_ini(kattis, values, err) < 0 || read_timelimit_file(kattis, values, err) < 0 ||
	    draft_get_ms(values, ".timelimit", 1000, &file_ms, err) < 0)
		return -1;
	if (draft_get_ms(values, "timelimit", 1000, &ini_ms, err) < 0)
		return fail_context(err, INI);
	offer_time_limit(draft, ini_ms, INI);
	offer_time_limit(draft, file_ms, ".timelimit");
	if (package_find(draft->package, INI) && !json_at(draft->description, "limits.time_ms"))
		offer_time_limit(draft, USUAL_TIME_MS, INI);
	if (json_at(values, "name") && !json_at(draft->description, "title"))
		json_add_text(draft->description, "title", json_text_at(values, "name", ""));
	return 0;
}

/* We do not tell an empty output from any other wrong one. */
static unsigned verdict_named(struct bytes word)
{
	static const struct {
		const char *own, *folder;
		unsigned verdict;
	} names[] = {
		{ "correct", "accepted", KATTIS_AC },
		{ "wrong-answer", "wrong_answer", KATTIS_WA },
		{ "no-output", "no_output", KATTIS_WA },
		{ "timelimit", "time_limit_exceeded", KATTIS_TLE },
		{ "run-error", "run_time_error", KATTIS_RTE },
		{ "compiler-error", "compiler_error", KATTIS_CE },
		{ "output-limit", "output_limit", KATTIS_OLE },
	};
	for (size_t i = 0; i < 2 * COUNT_OF(names); i++) {
		const char *name = i % 2 ? names[i / 2].folder : names[i / 2].own;
		if (word.size == strlen(name) && strncasecmp(word.data, name, word.size) == 0)
			return names[i / 2].verdict;
	}
	return 0;
}

/* Returns false if a word is no verdict, as CHECK-MANUALLY is not. */
static bool read_verdicts(const char *line, unsigned *verdicts)
{
	for (;; line++) {
		size_t size = strcspn(line, ",\n");
		unsigned verdict = verdict_named(bytes_trim((struct bytes){ line, size }));
		*verdicts |= verdict;
		line += size;
		if (!verdict || *line != ',')
			return verdict;
	}
}

struct tag_search {
	struct domjudge_tags *tags;
	int verdict_tags;
	bool is_unknown;
};

static void find_tags(struct bytes text, const char *tag, struct tag_search *search)
{
	const char *end = text.data + text.size;
	for (const char *at = text.data; (at = memmem(at, (size_t)(end - at), tag, strlen(tag)));) {
		char *rest;
		at += strlen(tag);
		double score = strtod(at, &rest);
		if (strstr(tag, "SCORE") && rest != at && isfinite(score)) {
			search->tags->has_score = true;
			search->tags->score = score;
		} else if (!search->verdict_tags++) {
			search->is_unknown = !read_verdicts(at, &search->tags->verdicts);
		}
	}
}

int domjudge_read_tags(struct kattis *kattis, const char *path, const char *folder,
		       struct domjudge_tags *tags, struct error *err)
{
	struct package_file *single = package_find(kattis->draft->package, "%s", path);
	struct package_files files = single ? (struct package_files){ &single, 1 }
					    : package_under(kattis->draft->package, path);
	struct tag_search search = { .tags = tags };
	*tags = (struct domjudge_tags){ 0 };
	for (size_t i = 0; i < files.count; i++) {
		auto_buffer struct buffer text = { 0 };
		if (kattis_read(kattis, files.items[i], TAGGED_BYTES, &text, err) < 0)
			return -1;
		find_tags(buffer_bytes(&text), "@EXPECTED_RESULTS@: ", &search);
		find_tags(buffer_bytes(&text), "@EXPECTED_SCORE@: ", &search);
	}
	if (search.verdict_tags != 1)
		tags->verdicts = verdict_named(text_bytes(folder));
	else if (search.is_unknown)
		tags->verdicts = 0;
	return 0;
}
