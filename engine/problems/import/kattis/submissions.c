/* The programs under submissions/. One that cannot be read is left out, with a warning, as judging
 * does not depend on it. */
#include "engine/problems/import/kattis/kattis.h"
#include "engine/stage/file_set.h"
#include "lib/glob.h"
#include "lib/scope.h"

#define SUBMISSIONS "submissions/"
#define SUBMISSIONS_MAX 1000
#define ENTRIES_MAX 500

struct listing {
	struct kattis *kattis;
	json_object *entries; /* of submissions.yaml */
	json_object *details; /* of DOMjudge's submissions.json */
};

static int check_entries(json_object *entries, struct error *err)
{
	if (json_object_object_length(entries) > ENTRIES_MAX)
		return fail_as(err, ERROR_TOO_MANY, "there are more than %d keys", ENTRIES_MAX);
	json_object_object_foreach (entries, pattern, entry) {
		if (!glob_is_usable(pattern))
			return fail_invalid(
				err, "the pattern %.100s is too long, or has too many choices",
				pattern);
		if (entry && !json_object_is_type(entry, json_type_object))
			return fail_invalid(err, "%.255s must hold keys and their values", pattern);
	}
	return 0;
}

/* The last entry that has a say holds. */
static int find_language_and_entry(const struct listing *listing, const struct package_child *child,
				   const char **language, const char **entry, struct error *err)
{
	const char *key = arena_printf(listing->kattis->draft->arena, "%s%s", child->path,
				       child->file ? "" : "/");
	json_object *details = key ? json_object_object_get(listing->details, key) : NULL;
	*language = json_text_at(details, "langid", NULL);
	*entry = json_text_at(details, "entry_point", NULL);
	json_object_object_foreach (listing->entries, pattern, settings) {
		if (glob_matches(pattern, child->path + strlen(SUBMISSIONS)) &&
		    (yaml_get_text(settings, "language", language, err) < 0 ||
		     yaml_get_text(settings, "entrypoint", entry, err) < 0))
			return fail_context(err, "submissions.yaml: %.255s", pattern);
	}
	return 0;
}

static int check_names(struct arena *arena, json_object *files, struct error *err)
{
	for (size_t i = 0; i < json_count(files); i++) {
		const char *name = json_text_at(json_object_array_get_idx(files, i), "name", "");
		if (file_name_check(arena, text_bytes(name), &name, err) < 0)
			return -1;
	}
	return 0;
}

static int read_submission(const struct listing *listing, const struct package_child *child,
			   json_object *submission, struct error *err)
{
	struct kattis *kattis = listing->kattis;
	const char *language, *entry;
	if (find_language_and_entry(listing, child, &language, &entry, err) < 0 ||
	    kattis_program(kattis, child->path, language, entry, submission, err) < 0)
		return -1;
	return check_names(kattis->draft->arena, json_at(submission, "files"), err);
}

static int add_submission(const struct listing *listing, const struct package_child *child,
			  const char *folder, struct error *err)
{
	struct draft *draft = listing->kattis->draft;
	auto_json json_object *submission = json_object_new_object();
	if (kattis_passes_over(child->path) || name_ends_with(child->name, ".md") ||
	    strcmp(child->path, SUBMISSIONS "submissions.yaml") == 0)
		return 0;
	if (json_count(json_at(draft->description, "submissions")) == SUBMISSIONS_MAX)
		return fail_as(err, ERROR_TOO_MANY, "the package has more than %d submissions",
			       SUBMISSIONS_MAX);
	json_add_text(submission, "name", child->path + strlen(SUBMISSIONS));
	json_add_text(submission, "label", folder);
	if (read_submission(listing, child, submission, err) < 0) {
		if (err->kind != ERROR_INVALID)
			return -1;
		draft_warn(draft, "%.200s is left out: %.350s", child->path, err->text);
		return 0;
	}
	if (kattis_expect(listing->kattis, listing->entries, submission, err) < 0)
		return -1;
	json_add(draft_list(draft->description, "submissions"), NULL, json_object_get(submission));
	return 0;
}

/* A file beside the folders is listed too, so that submissions.yaml or a tag may speak of it. */
static int add_folders(const struct listing *listing, struct error *err)
{
	struct package *package = listing->kattis->draft->package;
	struct package_children folders, children;
	if (package_list(package, "submissions", PACKAGE_LEXICOGRAPHIC, &folders, err) < 0)
		return -1;
	for (struct package_child *folder = folders.items; folders.count--; folder++) {
		children = (struct package_children){ folder, 1 };
		if (!folder->file &&
		    package_list(package, folder->path, PACKAGE_LEXICOGRAPHIC, &children, err) < 0)
			return -1;
		for (size_t i = 0; i < children.count; i++)
			if (add_submission(listing, &children.items[i],
					   folder->file ? "" : folder->name, err) < 0)
				return -1;
	}
	return 0;
}

static void warn_of_idle_entries(struct draft *draft, json_object *entries)
{
	json_object *all = json_at(draft->description, "submissions");
	json_object_object_foreach (entries, pattern, entry) {
		size_t i = 0;
		while (i < json_count(all) &&
		       !glob_matches(pattern,
				     json_text_at(json_object_array_get_idx(all, i), "name", "")))
			i++;
		if (entry && i == json_count(all))
			draft_warn(draft, "submissions.yaml: %s matches no submission", pattern);
	}
}

static int read_details(struct kattis *kattis, json_object **details, struct error *err)
{
	struct package_file *file = package_find(kattis->draft->package, "submissions.json");
	auto_buffer struct buffer text = { 0 };
	if (file && (kattis_read(kattis, file, PACKAGE_TEXT_MAX, &text, err) < 0 ||
		     json_parse(&text, 100 * (int64_t)SUBMISSIONS_MAX, 16, details, err) < 0)) {
		err->kind = error_blames_input(err) ? ERROR_INVALID : err->kind;
		return fail_context(err, "submissions.json");
	}
	return 0;
}

int kattis_add_submissions(struct kattis *kattis, struct error *err)
{
	struct package *package = kattis->draft->package;
	auto_json json_object *entries = NULL;
	auto_json json_object *details = NULL;
	if (kattis_read_yaml(kattis, package_find(package, SUBMISSIONS "submissions.yaml"), true,
			     &entries, err) < 0 ||
	    read_details(kattis, &details, err) < 0)
		return -1;
	if (check_entries(entries, err) < 0)
		return fail_context(err, "submissions.yaml");
	if (add_folders(&(struct listing){ kattis, entries, details }, err) < 0)
		return -1;
	warn_of_idle_entries(kattis->draft, entries);
	package_use_folder(package, "submissions");
	return 0;
}
