/* Trying a new image in real boxes. */
#pragma once

#include "engine/engine.h"

/* Runs each `version_command` of the manifest, and writes the `version` beside it in its JSON. */
[[nodiscard]] int samples_find_versions(struct caller *caller, const struct manifest *manifest,
					struct error *err);
/* Fails, naming the sample and showing its output, unless each behaves as samples.json says. */
[[nodiscard]] int samples_check(struct caller *caller, const struct manifest *manifest,
				json_object *samples, struct error *err);
