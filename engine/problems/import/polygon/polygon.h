/* The parts of the importer of Polygon's packages. Each reads from problem.xml, and adds to the
 * draft. */
#pragma once

#include "engine/problems/import/importer.h"

struct polygon {
	struct draft *draft;
	json_object *root, *judging, *resources; /* elements */
	bool points_are_percent;
	bool may_give_points; /* the source of the checker or of the interactor looks as if it does
			       */
	bool lacks_answers;
};

[[nodiscard]] int polygon_read_testset(struct polygon *polygon, struct error *err);
/* After the tests. */
[[nodiscard]] int polygon_read_groups(struct polygon *polygon, json_object *testset,
				      struct error *err);
/* The checker and the interactor. */
[[nodiscard]] int polygon_read_judges(struct polygon *polygon, struct error *err);
/* What is built with each submission. */
[[nodiscard]] int polygon_read_includes(struct polygon *polygon, struct error *err);
/* After the tests. */
[[nodiscard]] int polygon_read_solutions(struct polygon *polygon, struct error *err);
/* Makes sure that the draft's `programs` has the executable of that name. */
[[nodiscard]] int polygon_need_generator(struct polygon *polygon, const char *name,
					 struct error *err);

/* The program of an element that has a `source`, with the resources that it may need. `asset` is
 * such as "checker". The caller releases the result, which is NULL on failure. */
json_object *polygon_program(struct polygon *polygon, json_object *element, const char *asset,
			     struct error *err);
/* The letters with which a type such as "java11" starts. Languages have them as their aliases. */
const char *polygon_family(struct polygon *polygon, const char *type);
bool polygon_resource_is_for(json_object *resource, const char *asset);

/* Warns of the attributes and the children of `element` that are not listed. */
void polygon_warn_of_unknown(struct polygon *polygon, json_object *element,
			     const char *const *attributes, const char *const *children);
/* Puts the line of `element` before the error. Returns -1. */
int polygon_fail_at(json_object *element, struct error *err);
