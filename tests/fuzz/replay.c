/* A test for each target, which runs every file of its corpus. `srcdir` is the top of the tree. */
#include "tests/unit/check.h"

#include <glob.h>

#include "lib/files.h"
#include "lib/units.h"
#include "tests/fuzz/fuzz.h"

static void replay_file(const struct fuzz_target *target, const char *path)
{
	auto_buffer struct buffer content = { 0 };
	struct error err;
	assert_int_equal(file_read(AT_FDCWD, path, MIB, &content, &err), 0);
	auto_free char *exact = malloc(content.size + !content.size);
	require(exact);
	memcpy(exact, buffer_text(&content), content.size);
	/* A fault ends the process, so the last name in the log is its cause. */
	fprintf(stderr, "%s\n", path);
	fuzz_run(target, (struct bytes){ exact, content.size });
}

static void replay(void **state)
{
	const struct fuzz_target *target = *state;
	char pattern[4096];
	snprintf(pattern, sizeof pattern, "%s/tests/fuzz/corpus/%s/*", fuzz_source(), target->name);
	glob_t found;
	assert_int_equal(glob(pattern, 0, NULL, &found), 0);
	fuzz_start(target);
	fuzz_accepted = 0;
	for (size_t i = 0; i < found.gl_pathc; i++)
		replay_file(target, found.gl_pathv[i]);
	globfree(&found);
	assert_true(fuzz_accepted > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
#define TARGET(name) \
	{ #name, replay, .initial_state = &(struct fuzz_target){ #name, fuzz_##name } },
#include "tests/fuzz/targets.def"
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
