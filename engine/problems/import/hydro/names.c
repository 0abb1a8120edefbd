/* Tests that no config.yaml lists, by the names that Hydro looks for. */
#include "engine/problems/import/hydro/hydro.h"
#include "engine/problems/import/pattern.h"
#include "lib/scope.h"

/* The first rule that finds an answer has the file. An answer's name is the stem, a dot, one of the
 * endings and the tail, perhaps with `output` for `input`. */
static const struct rule {
	const char *pattern;
	const char *const *endings;
} rules[] = {
	{ "(?<stem>[\\w.-]*?(?:(?<subtask>\\d*)[-_])?(?<id>\\d+))\\.(?:in|IN|txt|TXT|in\\.txt|IN\\."
	  "TXT)$",
	  NAMES("out", "OUT", "out.txt", "OUT.TXT", "ans", "ANS", "ans.txt", "ANS.TXT", "txt") },
	{ "(?<stem>\\D*)\\.(?:in|IN)(?<tail>\\d+)$", NAMES("ou", "OU", "out", "OUT") },
	{ "(?<stem>\\D*(?<subtask>\\d+)[-_](?<id>\\d+))\\.(?:in|IN)$",
	  NAMES("out", "ans", "OUT", "ANS") },
	{ "(?<stem>(?<id>\\d+)[-_].*)\\.(?:in|IN)$", NAMES("out", "ans", "OUT", "ANS") },
};

struct finding {
	struct hydro *hydro;
	json_object *subtasks;
	json_object *by_id; /* the same subtasks */
	struct name_pattern patterns[COUNT_OF(rules)];
};

static void turn_to_output(struct buffer *out, const char *name)
{
	while (*name) {
		bool is_small = !strncmp(name, "input", 5), is_large = !strncmp(name, "INPUT", 5);
		buffer_printf(out, "%.*s", is_small || is_large ? 3 : 1,
			      is_small	 ? "out"
			      : is_large ? "OUT"
					 : name);
		name += is_small || is_large ? 2 : 1;
	}
}

static struct package_file *find_answer(const struct hydro *hydro, const struct rule *rule,
					const struct package_file *input, const char *stem,
					const char *tail)
{
	auto_buffer struct buffer turned = { 0 };
	turn_to_output(&turned, stem);
	for (const char *const *ending = rule->endings; *ending; ending++)
		for (const char *const *each = NAMES(stem, buffer_text(&turned)); *each; each++) {
			struct package_file *file =
				package_find(hydro->draft->package, "%s%s.%s%s", hydro->folder,
					     *each, *ending, tail ? tail : "");
			bool is_own_text = !strcmp(*ending, "txt") && !strcmp(*each, stem);
			if (file && file != input && !is_own_text)
				return file;
		}
	return NULL;
}

/* Without a number of its own, a test is in subtask 1, whose tests then share its score. */
static json_object *find_subtask(struct finding *finding, const char *number)
{
	bool has_number = number && *number;
	int64_t id = has_number ? strtoll(number, NULL, 10) : 1;
	char key[32];
	snprintf(key, sizeof key, "%lld", (long long)id);
	json_object *subtask = json_object_object_get(finding->by_id, key);
	if (subtask)
		return subtask;
	subtask = json_add(finding->subtasks, NULL, json_object_new_object());
	json_add_int(subtask, "id", id);
	json_add_text(subtask, "type", has_number ? "min" : "sum");
	return json_add(finding->by_id, key, json_object_get(subtask));
}

static int try_file(struct finding *finding, const struct package_file *file, struct error *err)
{
	struct arena *arena = finding->hydro->draft->arena;
	size_t start = strlen(finding->hydro->folder);
	for (size_t i = 0; i < COUNT_OF(rules); i++) {
		struct name_pattern *pattern = &finding->patterns[i];
		int matches = name_pattern_match(pattern, file->path + start, err);
		const char *stem = matches > 0 ? name_pattern_group(pattern, "stem", arena) : NULL;
		if (matches < 0)
			return -1;
		const struct package_file *answer =
			stem ? find_answer(finding->hydro, &rules[i], file, stem,
					   name_pattern_group(pattern, "tail", arena))
			     : NULL;
		if (!answer)
			continue;
		const char *id = name_pattern_group(pattern, "id", arena);
		json_object *test = draft_append(
			find_subtask(finding, name_pattern_group(pattern, "subtask", arena)),
			"cases");
		json_add_text(test, "input", file->path + start);
		json_add_text(test, "output", answer->path + start);
		if (id && strlen(id) < 16)
			json_add_int(test, "id", strtoll(id, NULL, 10));
		break;
	}
	return 0;
}

static int try_folder(struct finding *finding, const char *name, struct error *err)
{
	struct draft *draft = finding->hydro->draft;
	struct package_children list;
	const char *path = arena_printf(draft->arena, "%s%s", finding->hydro->folder, name);
	if (!path)
		return fail_memory(err);
	if (package_list(draft->package, path, PACKAGE_NATURAL, &list, err) < 0)
		return -1;
	for (size_t i = 0; i < list.count; i++)
		if (list.items[i].file && try_file(finding, list.items[i].file, err) < 0)
			return -1;
	return 0;
}

int hydro_find_cases(struct hydro *hydro, json_object *subtasks, struct error *err)
{
	auto_json json_object *by_id = json_object_new_object();
	struct finding finding = { .hydro = hydro, .subtasks = subtasks, .by_id = by_id };
	for (size_t i = 0; i < json_count(subtasks); i++) {
		json_object *subtask = json_object_array_get_idx(subtasks, i);
		const char *id = json_object_get_string(json_at(subtask, "id"));
		json_object_object_del(subtask, "cases");
		if (id)
			json_add(by_id, id, json_object_get(subtask));
	}
	size_t count = package_under(hydro->draft->package, "").count;
	int status = 0;
	for (size_t i = 0; !status && i < COUNT_OF(rules); i++)
		status = name_pattern_compile(&finding.patterns[i], rules[i].pattern, false, count,
					      err);
	for (const char *const *name = NAMES("", "input"); !status && *name; name++)
		status = try_folder(&finding, *name, err);
	for (size_t i = 0; i < COUNT_OF(rules); i++)
		name_pattern_free(&finding.patterns[i]);
	return status;
}
