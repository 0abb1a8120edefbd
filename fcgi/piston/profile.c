#include "fcgi/piston/profile.h"

#include <string.h>

#include "lib/scope.h"
#include "lib/units.h"

bool profile_is_scripticx(const struct settings *settings)
{
	return strcasecmp(settings->profile, "scripticx") == 0;
}

static void apply_scripticx(struct settings *settings)
{
	const struct {
		int64_t *field, value;
	} numbers[] = {
		{ &settings->session_start_rate, 30 },
		{ &settings->max_files, 32 },
		{ &settings->max_args, 16 },
		{ &settings->piston_files_bytes, 512000 },
		{ &settings->piston_stdin_bytes, 64 * KIB },
		{ &settings->piston_max_compile_timeout_ms, 10000 },
		{ &settings->piston_compile_memory_bytes, 512 * MIB },
		{ &settings->piston_default_run_timeout_ms, 5000 },
		{ &settings->piston_max_run_timeout_ms, 5000 },
		{ &settings->piston_run_memory_bytes, 256 * MIB },
	};
	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		if (!settings_given(settings, numbers[i].field))
			*numbers[i].field = numbers[i].value;
	if (!settings_given(settings, &settings->allow_requirements))
		settings->allow_requirements = true;
}

int profile_apply(const struct settings *key, struct settings *out, struct error *err)
{
	*out = *key;
	if (profile_is_scripticx(key))
		apply_scripticx(out);
	else if (*key->profile)
		return fail(err, "this key has the profile '%.80s', but the only one is scripticx",
			    key->profile);
	return 0;
}
