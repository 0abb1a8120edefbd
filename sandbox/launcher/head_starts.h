/* How many head starts a launcher keeps, and which; see docs/internals/head-start.md. */
#pragma once

#include "sandbox/launcher/box.h"

struct head_starts {
	const struct box_site *site;
	struct box *const *boxes; /* all that the launcher has, of any kind */
	const int *count;
	struct shunned_head_start {
		struct head_start_id id;
		int64_t until_us;
	} shunned[64];
};

/* The most that a launcher's head starts may hold together. */
int64_t head_starts_budget_bytes(const struct box_site *site);
/* Whether another may be begun now. `alike` is how many the request has already. */
bool head_starts_allow(struct head_starts *all, const struct head_start_request *request,
		       int alike);
/* After one did not get ready, or took too much memory, its like is not tried for a while. */
void head_starts_shun(struct head_starts *all, struct head_start_id id);
/* Kills those that have waited longest, until the rest are within their number and their memory. */
void head_starts_trim(struct head_starts *all);
