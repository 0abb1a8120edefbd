/* DMOJ's problems, which init.yml describes. */
#pragma once

#include "engine/problems/import/importer.h"

/* A mapping of init.yml, which inherits what it lacks from those around it. */
struct scope {
	json_object *fields;
	const struct scope *outer;
};

struct dmoj {
	struct draft *draft;
	struct scope root;
	const char *archive; /* its path with a slash, or NULL */
	/* Checkers belong to tests there, and to the problem here. */
	struct buffer checked; /* of struct checked_test */
	json_object *generators; /* the names of the programs, by their declarations' addresses */
};

struct checked_test {
	json_object *test, *checker;
	double points;
	size_t batch; /* 0 for none */
	bool is_binary;
};

/* The nearest mapping that has `field`, or NULL. */
json_object *dmoj_holder(const struct scope *scope, const char *field);
/* A file beside init.yml, or else in the archive. Returns NULL on failure. */
struct package_file *dmoj_need_file(struct dmoj *dmoj, const char *name, struct error *err);

/* Each test gets a copy of what it inherits. This counts one such text, and bounds them all. */
[[nodiscard]] int dmoj_count_copy(struct dmoj *dmoj, const char *text, struct error *err);

/* Adds to `cases`, a list as in init.yml, the tests that the names in the archive suggest. */
[[nodiscard]] int dmoj_find_cases(struct dmoj *dmoj, json_object *cases, struct error *err);
/* Adds the groups and the tests. */
[[nodiscard]] int dmoj_add_cases(struct dmoj *dmoj, struct error *err);
/* Adds what judges the tests in `checked`: comparisons, a checker or an interactor. */
[[nodiscard]] int dmoj_add_checking(struct dmoj *dmoj, struct error *err);

/* Fills `content` with the generator that `scope` asks for. */
[[nodiscard]] int dmoj_generate(struct dmoj *dmoj, const struct scope *scope, json_object *content,
				struct error *err);
/* A checker or an interactor that is a program. The caller releases it. NULL on failure. */
json_object *dmoj_bridged(struct dmoj *dmoj, json_object *fields, bool is_interactor,
			  struct error *err);
