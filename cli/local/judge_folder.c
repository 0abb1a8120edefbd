#include "cli/local/judge_folder.h"

#include <ctype.h>
#include <fts.h>
#include <string.h>
#include <sys/mman.h>

#include "cli/cli.h"
#include "lib/files.h"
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
	const char *path, *name; /* the name is relative to the folder */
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
static void read_base(const char *base, struct buffer *key, struct found *file)
{
	const char *before = base + strlen(base), *after = before;
	for (const char *start = base; *start;) {
		size_t size = 0;
		while (isalpha((unsigned char)start[size]))
			size++;
		bool is_extension = start > base && start[-1] == '.' && !start[size];
		const struct word *word = find_word(start, size, is_extension);
		if (word) {
			file->role = word;
			file->is_certain = is_extension;
			before = start;
			after = start + size;
		}
		start += size ? size : 1;
	}
	buffer_printf(key, "%.*s%s%s", (int)(before - base), base, before < after ? "*" : "",
		      after);
	/* Polygon calls an input `01`, and its answer `01.a`. */
	if (!file->role && !base[strspn(base, DIGITS)]) {
		file->role = words;
		buffer_append_text(key, ".*");
	}
}

static int classify(struct arena *arena, struct found *file, struct error *err)
{
	auto_buffer struct buffer key = { 0 };
	const char *part = file->name;
	for (size_t size; part[size = strcspn(part, "/")]; part += size + 1) {
		const struct word *word = find_word(part, size, false);
		buffer_printf(&key, "%.*s/", word ? 1 : (int)size, word ? "*" : part);
		file->role = word ? word : file->role;
	}
	read_base(part, &key, file);
	file->key = key.failed ? NULL : arena_printf(arena, "%s", buffer_text(&key));
	return file->key ? 0 : fail_memory(err);
}

static int add_file(const FTSENT *entry, size_t root_size, struct arena *arena, struct buffer *list,
		    struct error *err)
{
	struct found file = { .path = arena_printf(arena, "%s", entry->fts_path) };
	if (!file.path)
		return fail_memory(err);
	file.name = file.path + root_size + strspn(file.path + root_size, "/");
	if (classify(arena, &file, err) < 0)
		return -1;
	if (file.role)
		buffer_append(list, &file, sizeof file);
	return list->failed ? fail_memory(err) : 0;
}

static void close_walk(FTS **walk)
{
	if (*walk)
		fts_close(*walk);
}

static bool is_listed(const char *name, const char *const *names)
{
	while (*names && strcmp(name, *names) != 0)
		names++;
	return *names != NULL;
}

/* A Polygon package has files that are named as tests are: the parts of its statement, its samples
 * again, and the tests of its checker and its validator. */
static bool is_passed_over(const FTSENT *entry)
{
	static const char *const anywhere[] = {
		"__MACOSX",	 "input.tex",	    "output.tex", "statement-sections",
		"checker-tests", "validator-tests", NULL
	};
	static const char *const in_package[] = { "files",	"scripts",  "solutions",
						  "statements", "stresses", NULL };
	if (*entry->fts_name == '.' || is_listed(entry->fts_name, anywhere))
		return true;
	if (!is_listed(entry->fts_name, in_package))
		return false;
	auto_buffer struct buffer path = { 0 };
	buffer_printf(&path, "%.*sproblem.xml", entry->fts_pathlen - entry->fts_namelen,
		      entry->fts_path);
	return access(buffer_text(&path), F_OK) == 0;
}

/* Fills `list` with a struct found for each file that has a role. */
static int list_files(const char *path, struct arena *arena, struct buffer *list, struct error *err)
{
	auto_dir DIR *folder = opendir(path);
	__attribute__((cleanup(close_walk))) FTS *walk =
		folder ? fts_open((char *[]){ (char *)path, NULL }, FTS_LOGICAL, NULL) : NULL;
	if (!walk)
		return fail_errno(err, "open %s", path);
	size_t root_size = 0;
	for (FTSENT *entry; (entry = fts_read(walk));) {
		errno = entry->fts_errno;
		if (entry->fts_level == FTS_ROOTLEVEL)
			root_size = entry->fts_pathlen;
		else if (is_passed_over(entry))
			fts_set(walk, entry, FTS_SKIP);
		else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
			return fail_errno(err, "read %s", entry->fts_path);
		else if (!S_ISDIR(entry->fts_statp->st_mode) &&
			 add_file(entry, root_size, arena, list, err) < 0)
			return -1;
	}
	return 0;
}

static int compare_found(const void *a, const void *b)
{
	const struct found *one = a, *other = b;
	int order = strverscmp(one->key, other->key);
	if (!order && one->role != other->role)
		return one->role < other->role ? -1 : 1;
	return order ? order : strcmp(one->name, other->name);
}

static struct bytes as_unix_text(char *text, size_t size)
{
	if (memchr(text, '\0', size))
		return (struct bytes){ text, size };
	size_t mark = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
	bool has_line_feeds = memchr(text, '\n', size) != NULL;
	const char *first = memchr(text, '\r', size);
	size_t kept = first ? (size_t)(first - text) : size;
	for (size_t i = kept; i < size; i++) {
		if (text[i] == '\r' && !has_line_feeds)
			text[kept++] = '\n';
		else if (text[i] != '\r' || i + 1 == size || text[i + 1] != '\n')
			text[kept++] = text[i];
	}
	return (struct bytes){ text + mark, kept - mark };
}

static int map_file(const char *path, bool raw, struct bytes *content, struct error *err)
{
	struct stat status;
	auto_close int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (file < 0 || fstat(file, &status) < 0)
		return fail_errno(err, "open %s", path);
	if (!S_ISREG(status.st_mode))
		return fail_invalid(err, "%s is not a regular file", path);
	size_t size = (size_t)status.st_size;
	*content = (struct bytes){ "", 0 };
	if (!size)
		return 0;
	char *text = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
	if (text == MAP_FAILED)
		return fail_errno(err, "read %s", path);
	if (!raw && size >= 2 && (!memcmp(text, "\xff\xfe", 2) || !memcmp(text, "\xfe\xff", 2)))
		return fail_invalid(err, "%s is UTF-16; convert it to UTF-8, or pass --raw", path);
	*content = raw ? (struct bytes){ text, size } : as_unix_text(text, size);
	return 0;
}

/* Answers are sorted after their input. One in the input's own folder is preferred. */
static const struct found *find_answer(const struct found *input, const struct found *end)
{
	const struct found *answer = NULL;
	size_t folder_size = (size_t)(strrchr(input->path, '/') - input->path) + 1;
	for (const struct found *file = input; file < end && !strcmp(file->key, input->key);
	     file++) {
		if (file->role->is_input)
			continue;
		if (strncmp(file->path, input->path, folder_size) == 0)
			return file;
		answer = answer ? answer : file;
	}
	return answer;
}

/* Returns 1 if `input` makes a test. */
static int read_test(const struct found *input, const struct found *answer,
		     struct folder_rules rules, struct test *test, struct error *err)
{
	if (!answer && !input->is_certain) {
		cli_warn("left out, as it has no answer: %s", input->path);
		return 0;
	}
	if (!answer && rules.needs_answers)
		return fail_invalid(err, "%s has no .out or .ans file; add one, or pass --checker",
				    input->path);
	test->name = input->name;
	if (map_file(input->path, rules.raw, &test->input, err) < 0 ||
	    (answer && map_file(answer->path, rules.raw, &test->expected, err) < 0))
		return -1;
	return 1;
}

int folder_read_tests(const char *path, struct folder_rules rules, struct arena *arena,
		      struct judging *judging, struct error *err)
{
	auto_buffer struct buffer list = { 0 };
	if (list_files(path, arena, &list, err) < 0)
		return -1;
	struct found *files = (struct found *)(void *)list.data;
	size_t count = list.size / sizeof *files;
	struct test *tests = arena_array(arena, count, sizeof *tests);
	if (!tests)
		return fail_memory(err);
	if (count)
		qsort(files, count, sizeof *files, compare_found);
	judging->tests = tests;
	for (size_t i = 0; i < count; i++) {
		/* Otherwise a solution would pass in silence on a test whose input is misnamed. */
		if (!files[i].role->is_input && (!i || strcmp(files[i - 1].key, files[i].key) != 0))
			cli_warn("left out, as it has no input: %s", files[i].path);
		int made = files[i].role->is_input
				   ? read_test(&files[i], find_answer(&files[i], files + count),
					       rules, &tests[judging->count], err)
				   : 0;
		if (made < 0)
			return -1;
		judging->count += (size_t)made;
	}
	if (!judging->count)
		return fail_invalid(err, "%s holds no tests, such as 1.in with 1.out", path);
	return 0;
}
