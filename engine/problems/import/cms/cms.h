/* The parts of the importer of CMS's tasks, in the Italian layout. */
#pragma once

#include "engine/problems/import/importer.h"

#define CMS_MAX_TESTS 100000

struct cms {
	struct draft *draft;
	json_object *task; /* task.yaml */
	const char *name;
	bool output_only, has_manager, lacks_answers;
	/* From gen/GEN: for each test, the content that would make its input, and for each subtask,
	 * [points, number of tests]. Both are NULL if there is no such file. */
	json_object *recipes, *subtasks;
	int64_t test_count;
};

[[nodiscard]] int cms_read_gen(struct cms *cms, struct error *err);
/* Adds the tests, in their groups. */
[[nodiscard]] int cms_read_scoring(struct cms *cms, struct error *err);
/* Adds test `index` to the draft, and returns it. NULL on failure. */
json_object *cms_add_test(struct cms *cms, int64_t index, struct error *err);

/* The checker or the manager. */
[[nodiscard]] int cms_read_judge(struct cms *cms, struct error *err);
/* The graders or the stubs, and the solutions. It follows the judge and the tests. */
[[nodiscard]] int cms_read_sol(struct cms *cms, struct error *err);
/* Makes sure that the draft's `programs` has the generator. */
[[nodiscard]] int cms_need_generator(struct cms *cms, struct error *err);

bool cms_has_stem(const char *name, const char *const *stems);
