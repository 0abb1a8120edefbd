/* Running a recipe's script, which leaves a SquashFS image in the workspace. */
#pragma once

#include "cli/recipe.h"

/* `extras` are the packages of --with. On failure it shows the end of the script's output. */
[[nodiscard]] int script_run(struct cli *cli, const struct recipe *recipe, const char *version,
			     const char *workspace, struct strings extras, struct error *err);
