/* What a version of a recipe needs of the host that builds it, and whether this host has that.
 * docs/reference/languages/recipes.md describes the manifest's field. */
#pragma once

#include "languages/catalog/manifest.h"

struct host_needs {
	struct strings tools; /* programs on PATH */
	struct strings architectures; /* as `uname -m` names them; none means any */
};

/* Reads one for each of the manifest's versions, in their order. The manifest owns them. */
[[nodiscard]] int host_needs_parse(struct manifest *manifest, const struct host_needs **needs,
				   struct error *err);

bool host_has_tool(const char *name);
bool host_has_architecture(const struct host_needs *needs);
/* `lack`, unless it is NULL, gets what to put after "needs": the architecture, or else the tools.
 */
bool host_meets(const struct host_needs *needs, struct buffer *lack);
/* Tells the operator, on standard error, how to put a missing tool where a build finds it. */
void host_advise_on_tool(const char *name);
