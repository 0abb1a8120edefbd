/* The folder of installed bundles, in which each is NAME-VERSION.sqsh. */
#pragma once

#include "cli/cli.h"
#include "cli/steps.h"
#include "languages/catalog.h"

/* What a built manifest has beyond the recipe's. */
#define EXTRAS_FIELD "with"
#define ARCHITECTURE_FIELD "architecture"

#define auto_manifest __attribute__((cleanup(manifest_free)))

/* Where a bundle belongs, and where an installed one is. Both are NULL when memory runs out. */
const char *store_path(struct cli *cli, const char *name, const char *version);
const char *store_path_of(struct cli *cli, const struct bundle *bundle);
int64_t store_size_of(const struct bundle *bundle);
/* Reads the manifest of an installed bundle, if there is one. Call manifest_free in any case. */
bool store_read(struct cli *cli, const char *name, const char *version, struct manifest *manifest);
/* Moves a finished bundle from a workspace into place, durably, and says so. */
[[nodiscard]] int store_put(struct cli *cli, const char *path, const char *name,
			    const char *version, struct steps *steps, struct error *err);
