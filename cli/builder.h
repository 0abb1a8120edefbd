/* From a recipe to an installed bundle. */
#pragma once

#include "cli/recipe.h"

/* Builds in a workspace, runs the samples, and only then renames the bundle into place, so an older
 * one works until that moment, and stays if anything fails. */
[[nodiscard]] int builder_install(struct cli *cli, const struct recipe *recipe, const char *version,
				  struct strings extras, struct error *err);
