/* A package in Kattis's format. The input is its files: a line with a name, and the content up to a
 * form feed. */
#include "engine/problems/description/description.h"
#include "engine/problems/import/import.h"
#include "lib/glob.h"
#include "lib/units.h"
#include "tests/fuzz/fuzz.h"

#define MAX_FILES 64
#define LANGUAGE(id, extension)                                                          \
	"{\"id\": \"" id "\", \"extensions\": [\"" extension "\"], \"version\": \"1\", " \
	"\"default_file\": \"main" extension "\", \"run\": [\"run\"]}"

static const struct catalog *small_catalog(void)
{
	static const char manifest[] =
		"{\"format\": 1, \"bundle\": \"small\", \"version\": \"1\", \"languages\": "
		"[" LANGUAGE("python3", ".py") "," LANGUAGE("c", ".c") "]}";
	static struct bundle bundle;
	static struct catalog catalog;
	struct error err;
	if (!catalog.bundles)
		require(manifest_parse(&bundle.manifest, fuzz_json(text_bytes(manifest)), &err) ==
			0);
	catalog.bundles = &bundle;
	return &catalog;
}

/* A secret test must never be shown, and each rule must be one that can be checked. */
static void check_draft(const struct description *description)
{
	for (size_t i = 0; i < description->judging.count; i++) {
		const struct test *test = &description->judging.tests[i];
		require(test->secret || strncmp(test->name, "sample/", strlen("sample/")) == 0);
	}
	json_object *submissions = json_at(description->json, "submissions");
	for (size_t i = 0; i < json_count(submissions); i++) {
		json_object *rules = json_at(json_object_array_get_idx(submissions, i), "expect");
		for (size_t rule = 0; rule < json_count(rules); rule++)
			require(glob_is_usable(
				json_text_at(json_object_array_get_idx(rules, rule), "tests", "")));
	}
	fuzz_accepted++;
}

void fuzz_kattis(struct bytes input)
{
	static const struct package_limits limits = {
		.file_bytes = MIB, .total_bytes = MIB, .count = 1000, .ratio = 1000
	};
	struct import_options options = { .catalog = small_catalog(), .format = "kattis" };
	auto_arena struct arena arena = { 0 };
	struct package_entry entries[MAX_FILES] = { 0 };
	size_t count = 0;
	for (; input.size && count < MAX_FILES; count++) {
		entries[count].path = take_line(&input, &arena);
		entries[count].content = take_until(&input, '\f');
	}
	auto_package struct package *package = NULL;
	auto_json json_object *draft = NULL;
	auto_description struct description description = { 0 };
	struct error err;
	if (package_from_memory(entries, count, &limits, &package, &err) == 0 &&
	    package_import(package, &options, &draft, &err) == 0 &&
	    description_read_draft(&description, draft, &err) == 0)
		check_draft(&description);
	else if (err.kind != ERROR_TOO_LARGE)
		require_refusal(&err);
}
