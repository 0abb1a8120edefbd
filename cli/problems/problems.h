/* The verbs of `squashbox problem` that work on the stored problems. */
#pragma once

#include "cli/cli.h"
#include "engine/problems/options.h"
#include "engine/problems/stored/view.h"

struct problem_call {
	struct cli *cli;
	struct strings words; /* after the verb */
	const char *key, *from, *shared_with; /* the options; NULL if they were not given */
	bool as_json;
	struct problem_options options;
	struct problem_viewer viewer; /* its folder is -1 if there is none yet */
};

/* The key of --key, or else the only one. Returns NULL on failure. */
const struct key *problem_call_key(const struct problem_call *call, struct error *err);

int problem_import(struct problem_call *call, struct error *err);
int problem_list(struct problem_call *call, struct error *err);
int problem_show(struct problem_call *call, struct error *err);
int problem_share(struct problem_call *call, struct error *err);
int problem_remove(struct problem_call *call, struct error *err);
int problem_move(struct problem_call *call, struct error *err);

/* Each prints what view.h gives, for a person. */
[[nodiscard]] int problem_print_list(json_object *list, struct error *err);
[[nodiscard]] int problem_print(json_object *view, struct error *err);
void problem_print_warnings(json_object *view);
