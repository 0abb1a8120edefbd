/* Tests with no description, as contest archives lay them out. docs/reference/contests/packages.md
 * has the layouts. */
#include <ctype.h>

#include "engine/problems/import/importer.h"
#include "lib/scope.h"

#define DIGITS "0123456789"

/* The words that tell a file's role. Of two answers to one input, the earlier word wins. */
static const struct word {
	const char *text;
	bool is_input, extension_only;
} words[] = {
	{ "in", true, false },	     { "input", true, false },	   { "inputs", true, false },
	{ "inp", true, true },	     { "ans", false, false },	   { "answer", false, false },
	{ "answers", false, false }, { "out", false, false },	   { "output", false, false },
	{ "outputs", false, false }, { "expected", false, false }, { "ok", false, true },
	{ "sol", false, true },	     { "a", false, true },
};

struct found {
	struct package_file *file;
	const char *key; /* the name without its role: an input shares it with its answer */
	const struct word *role;
	bool is_certain; /* its name can only be an input's */
};

static const struct word *find_word(const char *text, size_t size, bool is_extension)
{
	for (const struct word *word = words; word < words + COUNT_OF(words); word++)
		if (strlen(word->text) == size && strncasecmp(word->text, text, size) == 0 &&
		    (is_extension || !word->extension_only))
			return word;
	return NULL;
}

/* The last such word in a file's own name counts: `out-of-range.in` is an input. */
static void read_base(const char *base, struct buffer *key, struct found *found)
{
	const char *before = base + strlen(base), *after = before;
	for (const char *start = base; *start;) {
		size_t size = 0;
		while (isalpha((unsigned char)start[size]))
			size++;
		bool is_extension = start > base && start[-1] == '.' && !start[size];
		const struct word *word = find_word(start, size, is_extension);
		if (word) {
			found->role = word;
			found->is_certain = is_extension;
			before = start;
			after = start + size;
		}
		start += size ? size : 1;
	}
	buffer_printf(key, "%.*s%s%s", (int)(before - base), base, before < after ? "*" : "",
		      after);
	/* Polygon calls an input `01`, and its answer `01.a`. */
	if (!found->role && !base[strspn(base, DIGITS)]) {
		found->role = words;
		buffer_append_text(key, ".*");
	}
}

static int classify(struct arena *arena, struct found *found, struct error *err)
{
	auto_buffer struct buffer key = { 0 };
	const char *part = found->file->path;
	for (size_t size; part[size = strcspn(part, "/")]; part += size + 1) {
		const struct word *word = find_word(part, size, false);
		buffer_printf(&key, "%.*s/", word ? 1 : (int)size, word ? "*" : part);
		found->role = word ? word : found->role;
	}
	read_base(part, &key, found);
	found->key = key.failed ? NULL : arena_printf(arena, "%s", buffer_text(&key));
	return found->key ? 0 : fail_memory(err);
}

static int compare_found(const void *a, const void *b)
{
	const struct found *one = a, *other = b;
	int order = strverscmp(one->key, other->key);
	if (!order && one->role != other->role)
		return one->role < other->role ? -1 : 1;
	return order ? order : strcmp(one->file->path, other->file->path);
}

/* A Polygon package has files that are named as tests are: the parts of its statement, its samples
 * again, and the tests of its checker and its validator. */
static bool is_passed_over(const struct package *package, const struct package_file *file)
{
	char part[256];
	const char *at = file->path;
	for (size_t size; *at; at += size + (at[size] == '/')) {
		size = strcspn(at, "/");
		snprintf(part, sizeof part, "%.*s", (int)size, at);
		if (name_is_among(part, NAMES("input.tex", "output.tex", "statement-sections",
					      "checker-tests", "validator-tests")) ||
		    (name_is_among(part, NAMES("files", "scripts", "solutions", "statements",
					       "stresses")) &&
		     package_find(package, "%.*sproblem.xml", (int)(at - file->path), file->path)))
			return true;
	}
	return false;
}

/* A backup, a compressed copy, a statement or a generator may be named after a test. */
static bool is_no_data(const char *name)
{
	for (const char *const *ending = NAMES("~", ".bak", ".orig", ".swp", ".gz", ".xz", ".bz2",
					       ".zst", ".zip", ".md", ".tex", ".pdf", ".c", ".cc",
					       ".cpp", ".h", ".java", ".py", ".sh", ".exe");
	     *ending; ending++)
		if (name_ends_with(name, *ending))
			return true;
	return false;
}

static const char *shown_folder(const struct draft *draft)
{
	return draft->options->shown_folder ? draft->options->shown_folder : "";
}

static void leave_out(struct draft *draft, struct package_file *file, const char *reason)
{
	draft_warn(draft, "left out, as %s: %s%s", reason, shown_folder(draft), package_use(file));
}

/* Lists each file that has a role. Answers are sorted after their input. */
static int list_files(struct draft *draft, struct found **list, size_t *count, struct error *err)
{
	struct package_files all = package_under(draft->package, "");
	if (!(*list = arena_array(draft->arena, all.count + 1, sizeof **list)))
		return fail_memory(err);
	for (size_t i = 0; i < all.count; i++) {
		struct found found = { .file = all.items[i] };
		if (*found.file->name == '.')
			continue;
		if (is_passed_over(draft->package, found.file))
			package_use(found.file);
		else if (classify(draft->arena, &found, err) < 0)
			return -1;
		if (found.role && is_no_data(found.file->name))
			leave_out(draft, found.file, "its ending is not a test's");
		else if (found.role)
			(*list)[(*count)++] = found;
	}
	qsort(*list, *count, sizeof **list, compare_found);
	return 0;
}

/* One in the input's own folder is preferred. */
static struct package_file *find_answer(const struct found *input, const struct found *end)
{
	struct package_file *answer = NULL;
	size_t folder_size = (size_t)(input->file->name - input->file->path);
	for (const struct found *each = input; each < end && !strcmp(each->key, input->key);
	     each++) {
		if (each->role->is_input)
			continue;
		if (strncmp(each->file->path, input->file->path, folder_size) == 0)
			return each->file;
		answer = answer ? answer : each->file;
	}
	return answer;
}

static int add_test(struct draft *draft, const struct found *input, struct package_file *answer,
		    struct error *err)
{
	const char *path = package_use(input->file);
	if (!answer && !input->is_certain) {
		leave_out(draft, input->file, "it has no answer");
		return 0;
	}
	if (!answer && !draft->options->has_checker)
		return fail_invalid(err, "%s%s has no .out or .ans file; add one, or a checker",
				    shown_folder(draft), path);
	json_object *test = draft_append(draft->description, "tests");
	json_add_text(test, "name", path);
	draft_add_content(test, "input", input->file, !draft->options->raw);
	if (answer)
		draft_add_content(test, "answer", answer, !draft->options->raw);
	return 0;
}

static int import_plain(struct draft *draft, struct error *err)
{
	struct found *list;
	size_t count = 0;
	if (list_files(draft, &list, &count, err) < 0)
		return -1;
	for (const struct found *each = list; each < list + count; each++) {
		if (each->role->is_input &&
		    add_test(draft, each, find_answer(each, list + count), err) < 0)
			return -1;
		/* Otherwise a solution would pass in silence on a test whose input is misnamed. */
		if (!each->file->used)
			leave_out(draft, each->file,
				  each == list || strcmp(each[-1].key, each->key) != 0
					  ? "it has no input"
					  : "its input has another answer");
	}
	if (!json_at(draft->description, "tests"))
		return fail_invalid(
			err,
			"%s holds no tests, such as 1.in with 1.out, and no description, "
			"such as problem.yaml, problem.xml or task.yaml",
			*shown_folder(draft) ? shown_folder(draft) : "the package");
	return 0;
}

const struct importer plain_importer = { "plain", NULL, import_plain };
