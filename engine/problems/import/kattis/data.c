/* The tests under data/, and the folders that make groups of them. */
#include "engine/problems/import/kattis/kattis.h"
#include "lib/scope.h"
#include "lib/units.h"

#define DATA "data/"
#define DEPTH_MAX 30
#define SHARED_KEYS                                                                         \
	"args", "output_validator_args", "output_validator_flags", "input_validator_args",  \
		"input_validator_flags", "input_visualizer_args", "output_visualizer_args", \
		"full_feedback"
#define LEGACY_KEYS "on_reject", "grading", "grader_flags", "accept_score", "reject_score", "range"
#define CURRENT_KEYS "max_score", "score_aggregation", "require_pass", "scoring"

static bool is_test(const struct package_file *file)
{
	return name_ends_with(file->name, ".in") && !kattis_passes_over(file->path) &&
	       !strstr(file->path, ".files/");
}

static bool has_tests(const struct kattis *kattis, const char *folder)
{
	struct package_files files = package_under(kattis->draft->package, folder);
	for (size_t i = 0; i < files.count; i++)
		if (is_test(files.items[i]))
			return true;
	return false;
}

/* What a group and a test may both say. The description has them inherited. */
static int read_shared_keys(struct kattis *kattis, json_object *own, const char *name,
			    json_object *target, struct error *err)
{
	const char *key = json_at(own, "output_validator_args") ? "output_validator_args"
								: "output_validator_flags";
	struct strings flags, args;
	bool shows_all = false;
	int has_flags = kattis_get_words(kattis, own, key, &flags, err);
	int has_args = has_flags < 0 ? -1 : kattis_get_words(kattis, own, "args", &args, err);
	if (has_args < 0 || json_get_bool(own, "full_feedback", &shows_all, err) < 0)
		return -1;
	if (json_at(own, "output_validator_args") && json_at(own, "output_validator_flags"))
		draft_warn(kattis->draft,
			   "output_validator_flags gives way to output_validator_args");
	if (has_flags && kattis_set_flags(kattis, flags, target, err) < 0)
		return fail_context(err, "%s", key);
	if (has_args)
		json_add_texts(target, "args", args);
	if (shows_all && strncmp(name, "sample", strlen("sample")) != 0)
		draft_warn(kattis->draft, "full_feedback has no effect; only samples are shown");
	return 0;
}

static int read_test_settings(struct kattis *kattis, const char *name, json_object *test,
			      struct error *err)
{
	struct package_file *file = package_find(kattis->draft->package, DATA "%s.yaml", name);
	auto_json json_object *own = NULL;
	if (!file || name_is_among(file->name, NAMES("testdata.yaml", "test_group.yaml")))
		return 0;
	if (kattis_read_yaml(kattis, file, false, &own, err) < 0)
		return -1;
	draft_warn_of_keys(kattis->draft, own, file->path,
			   NAMES(SHARED_KEYS, "hint", "description"));
	if (read_shared_keys(kattis, own, name, test, err) < 0)
		return fail_context(err, "%.200s", file->path);
	return 0;
}

/* Where the package has something else to show for a sample, its real files may give it away. */
static bool may_show(const struct kattis *kattis, const char *name)
{
	bool replaced = false;
	for (const char *const *ending =
		     NAMES("interaction", "out", "in.statement", "ans.statement");
	     *ending; ending++) {
		struct package_file *file =
			package_find(kattis->draft->package, DATA "%s.%s", name, *ending);
		replaced |= file && package_use(file);
	}
	return !replaced && !kattis->is_interactive &&
	       strncmp(name, "sample/", strlen("sample/")) == 0;
}

static int add_answer(struct kattis *kattis, const char *name, json_object *test, struct error *err)
{
	struct package_file *answer = package_find(kattis->draft->package, DATA "%s.ans", name);
	if (!answer && !kattis->is_interactive && !kattis->is_multi_pass)
		return fail_invalid(err, DATA "%.300s.in has no .ans file beside it", name);
	if (!answer) {
		json_add_text(draft_object(test, "answer"), "text", "");
		return 0;
	}
	draft_add_content(test, "answer", answer, false);
	kattis->largest_answer = greatest(kattis->largest_answer, answer->size);
	if (kattis->takes_answers)
		json_add_text(test, "output_name", answer->path + strlen(DATA "secret/"));
	return 0;
}

static int add_test(struct kattis *kattis, struct kattis_group *group, struct package_file *input,
		    struct error *err)
{
	struct draft *draft = kattis->draft;
	const char *name =
		arena_printf(draft->arena, "%.*s", (int)strlen(input->path + strlen(DATA ".in")),
			     input->path + strlen(DATA));
	const char *folder = name ? arena_printf(draft->arena, DATA "%s.files", name) : NULL;
	if (!folder)
		return fail_memory(err);
	json_object *test =
		json_add(draft_list(draft->description, "tests"), NULL, json_object_new_object());
	json_add_text(test, "name", name);
	json_add_text(test, "group", group->name);
	json_add_bool(test, "sample", may_show(kattis, name));
	if (group->has_test_score)
		json_add(test, "score", json_object_new_double(group->test_score));
	draft_add_content(test, "input", input, false);
	group->has_tests = true;
	if (add_answer(kattis, name, test, err) < 0 ||
	    kattis_add_files(kattis, test, folder, false, err) < 0)
		return -1;
	return read_test_settings(kattis, name, test, err);
}

/* By the names of tests and groups, so `1.in` comes before `1-big.in`. */
static int compare_children(const void *a, const void *b)
{
	const struct package_child *one = a, *other = b;
	size_t sizes[] = { strlen(one->name), strlen(other->name) };
	sizes[0] -= one->file && is_test(one->file) ? strlen(".in") : 0;
	sizes[1] -= other->file && is_test(other->file) ? strlen(".in") : 0;
	int order = memcmp(one->name, other->name, sizes[0] < sizes[1] ? sizes[0] : sizes[1]);
	return order ? order : (sizes[0] > sizes[1]) - (sizes[0] < sizes[1]);
}

static struct package_file *find_settings(const struct kattis *kattis, const char *folder)
{
	struct package *package = kattis->draft->package;
	struct package_file *current = package_find(package, "%s/test_group.yaml", folder),
			    *legacy = package_find(package, "%s/testdata.yaml", folder);
	if (current && legacy)
		draft_warn(kattis->draft, "%.200s gives way to test_group.yaml",
			   package_use(legacy));
	return current ? current : legacy;
}

static int read_group_settings(struct kattis *kattis, struct kattis_group *group, struct error *err)
{
	if (json_at(group->own, "static_validation_score"))
		return fail_as(
			err, ERROR_UNSUPPORTED,
			"static_validation_score needs a static validator, which cannot be run");
	draft_warn_of_keys(kattis->draft, group->own, group->file,
			   kattis->has_legacy_groups ? NAMES(SHARED_KEYS, LEGACY_KEYS)
						     : NAMES(SHARED_KEYS, CURRENT_KEYS));
	if (read_shared_keys(kattis, group->own, group->name, group->json, err) < 0)
		return -1;
	return kattis_open_group(kattis, group, err);
}

static json_object *new_group(json_object *description, const struct kattis_group *group)
{
	if (!group->parent)
		return draft_object(description, "scoring");
	json_object *json =
		json_add(draft_list(description, "groups"), NULL, json_object_new_object());
	json_add_text(json, "name", group->name);
	if (group->parent->parent)
		json_add_text(json, "parent", group->parent->name);
	return json;
}

static int add_group(struct kattis *kattis, const struct kattis_group *parent, const char *folder,
		     int depth, struct error *err);

/* NOLINTBEGIN(misc-no-recursion): DEPTH_MAX bounds it */
static int add_children(struct kattis *kattis, struct kattis_group *group, const char *folder,
			int depth, struct error *err)
{
	struct package_children children;
	if (depth > DEPTH_MAX)
		return fail_invalid(err, "%.300s is more than %d folders deep", folder, DEPTH_MAX);
	if (package_list(kattis->draft->package, folder, PACKAGE_LEXICOGRAPHIC, &children, err) < 0)
		return -1;
	qsort(children.items, children.count, sizeof *children.items, compare_children);
	for (struct package_child *child = children.items; children.count--; child++) {
		if (child->file ? !is_test(child->file) : !has_tests(kattis, child->path))
			continue;
		bool is_group = !child->file &&
				(kattis->has_legacy_groups || find_settings(kattis, child->path));
		group->has_groups |= is_group;
		if ((child->file ? add_test(kattis, group, child->file, err)
		     : is_group	 ? add_group(kattis, group, child->path, depth + 1, err)
				 : add_children(kattis, group, child->path, depth + 1, err)) < 0)
			return -1;
	}
	return 0;
}

/* A submitted answer to a sample would show nothing, so there only the secret tests are judged. */
static int add_top_groups(struct kattis *kattis, struct kattis_group *root, struct error *err)
{
	for (const char *const *folder = NAMES(DATA "sample", DATA "secret"); *folder; folder++) {
		struct package_file *settings = find_settings(kattis, *folder);
		if (settings)
			package_use(settings);
		if (kattis->takes_answers && name_ends_with(*folder, "sample"))
			package_use_folder(kattis->draft->package, *folder);
		else if (has_tests(kattis, *folder) && add_group(kattis, root, *folder, 1, err) < 0)
			return -1;
	}
	root->has_groups = true;
	return 0;
}

static int add_group(struct kattis *kattis, const struct kattis_group *parent, const char *folder,
		     int depth, struct error *err)
{
	struct package_file *file = find_settings(kattis, folder);
	auto_json json_object *own = NULL;
	if (kattis_read_yaml(kattis, file, true, &own, err) < 0)
		return -1;
	struct kattis_group group = { .parent = parent,
				      .name = parent ? folder + strlen(DATA) : "",
				      .file = file ? file->path : folder,
				      .own = own };
	group.json = new_group(kattis->draft->description, &group);
	if (read_group_settings(kattis, &group, err) < 0)
		return fail_context(err, "%.200s", group.file);
	if ((parent ? add_children(kattis, &group, folder, depth, err)
		    : add_top_groups(kattis, &group, err)) < 0)
		return -1;
	return kattis_close_group(kattis, &group, err) < 0 ? fail_context(err, "%.200s", group.file)
							   : 0;
}
/* NOLINTEND(misc-no-recursion) */

/* Drafts of 2025-09 had the legacy rules for a long time, so the keys decide. */
static int find_legacy_keys(struct kattis *kattis, struct error *err)
{
	struct package_files files = package_under(kattis->draft->package, "data");
	for (size_t i = 0; !kattis->has_legacy_groups && i < files.count; i++) {
		auto_json json_object *own = NULL;
		if (strcmp(files.items[i]->name, "testdata.yaml") != 0 ||
		    kattis_passes_over(files.items[i]->path))
			continue;
		if (kattis_read_yaml(kattis, files.items[i], true, &own, err) < 0)
			return -1;
		for (const char *const *key = NAMES(LEGACY_KEYS); *key; key++)
			kattis->has_legacy_groups |= json_at(own, *key) != NULL;
	}
	return 0;
}

int kattis_add_data(struct kattis *kattis, struct error *err)
{
	kattis->has_legacy_groups = kattis->is_legacy;
	if (find_legacy_keys(kattis, err) < 0 || add_group(kattis, NULL, "data", 0, err) < 0)
		return -1;
	if (!json_at(kattis->draft->description, "tests"))
		return fail_invalid(err,
				    "the package has no tests: no .in file is under data/sample "
				    "or data/secret");
	if (!has_tests(kattis, DATA "secret"))
		draft_warn(kattis->draft, "data/secret has no tests, so only samples are judged");
	if (!json_at(kattis->draft->description, "programs") &&
	    package_has_folder(kattis->draft->package, "graders"))
		draft_warn(kattis->draft,
			   "graders/ is not used, as no group says `grading: custom`");
	return 0;
}
