/* Hydro's tests, with or without config.yaml, and its exports. */
#pragma once

#include "engine/problems/import/importer.h"

struct hydro {
	struct draft *draft;
	const char *folder; /* of the tests: "" or "testdata/" */
	const char *config_name;
	json_object *config;
};

/* Adds the tests that the files' names suggest to `subtasks`, a list as in config.yaml. */
[[nodiscard]] int hydro_find_cases(struct hydro *hydro, json_object *subtasks, struct error *err);
/* Adds the groups and the tests. */
[[nodiscard]] int hydro_add_subtasks(struct hydro *hydro, struct error *err);
/* Adds what `type` and `checker_type` call for. */
[[nodiscard]] int hydro_add_programs(struct hydro *hydro, struct error *err);
