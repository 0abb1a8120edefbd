#include "engine/problems/options.h"

#include <math.h>

#include "engine/problems/work.h"
#include "lib/scope.h"

#define MAX_AMOUNT 1e12

struct unit {
	const char *name;
	double size;
};

static const struct unit time_units[] = { { "", 1000 }, { "s", 1000 }, { "ms", 1 }, { 0 } };
static const struct unit memory_units[] = {
	{ "", KIB },	{ "k", 1 },   { "kb", 1 },   { "kib", 1 },   { "m", KIB }, { "mb", KIB },
	{ "mib", KIB }, { "g", MIB }, { "gb", MIB }, { "gib", MIB }, { 0 },
};
static const struct unit plain_units[] = { { "", 1 }, { 0 } };

static int read_amount(const char *text, const struct unit *units, const char *what, int64_t *out,
		       struct error *err)
{
	char *end;
	double number = strtod(text, &end);
	for (const struct unit *unit = units; unit->name; unit++) {
		double amount = number * unit->size;
		if (strcasecmp(end, unit->name) == 0 && amount >= 1 && amount <= MAX_AMOUNT) {
			*out = llround(amount);
			return 1;
		}
	}
	return fail_invalid(err, "takes %s, not '%.80s'", what, text);
}

static int read_flag(const char *text, bool *flag, struct error *err)
{
	*flag = !*text || strcmp(text, "true") == 0 || strcmp(text, "1") == 0;
	if (*flag || strcmp(text, "false") == 0 || strcmp(text, "0") == 0)
		return 1;
	return fail_invalid(err, "takes true or false, not '%.80s'", text);
}

static int read_tolerance(const char *text, struct problem_options *options, struct error *err)
{
	char *end;
	options->has_tolerance = true;
	options->tolerance = strtod(text, &end);
	if (end == text || *end || !isfinite(options->tolerance) || options->tolerance < 0)
		return fail_invalid(err, "takes a number such as 1e-6, not '%.80s'", text);
	return 1;
}

static int set_limit(struct import_options *options, const char *name, const char *value,
		     struct error *err)
{
	if (strcmp(name, "time_limit") == 0)
		return read_amount(value, time_units, "seconds, such as 2 or 500ms",
				   &options->time_limit_ms, err);
	if (strcmp(name, "memory_limit") == 0)
		return read_amount(value, memory_units, "MiB, such as 256 or 1g",
				   &options->memory_kb, err);
	if (strcmp(name, "run_timeout") == 0)
		return read_amount(value, plain_units, "milliseconds", &options->time_limit_ms,
				   err);
	if (strcmp(name, "run_memory_limit") == 0)
		return read_amount(value, plain_units, "KiB", &options->memory_kb, err);
	return 0;
}

int problem_option_set(struct problem_options *options, const char *name, const char *value,
		       struct error *err)
{
	if (strcmp(name, "tolerance") == 0)
		return read_tolerance(value, options, err);
	if (strcmp(name, "ignore_case") == 0)
		return read_flag(value, &options->ignore_case, err);
	if (strcmp(name, "stop_on_failure") == 0)
		return read_flag(value, &options->stop_on_failure, err);
	if (strcmp(name, "raw") == 0)
		return read_flag(value, &options->import.raw, err);
	if (strcmp(name, "compare") == 0)
		options->compare = value;
	else if (strcmp(name, "format") == 0)
		options->import.format = value;
	else
		return set_limit(&options->import, name, value, err);
	return 1;
}

static void remove_from_each(json_object *list, const char *field)
{
	for (size_t i = 0; i < json_count(list); i++)
		json_object_object_del(json_object_array_get_idx(list, i), field);
}

/* So that what the caller chose holds for every test. */
static void remove_inherited(json_object *draft, const char *field)
{
	json_object_object_del(draft, field);
	if (json_at(draft, "scoring"))
		json_object_object_del(json_at(draft, "scoring"), field);
	remove_from_each(json_at(draft, "groups"), field);
	remove_from_each(json_at(draft, "tests"), field);
}

static void set_limit_everywhere(json_object *draft, const char *path, int64_t value)
{
	if (!value)
		return;
	remove_inherited(draft, strchr(path, '.') + 1);
	json_put_at(draft, path, json_object_new_int64(value));
}

static int set_comparison(const struct problem_options *options, json_object *draft,
			  struct error *err)
{
	if (json_count(json_at(draft, "checkers")) || json_at(draft, "interactor"))
		return fail_invalid(err, "the problem has a checker or an interactor, so its "
					 "comparison cannot be chosen");
	remove_inherited(draft, "compare");
	json_object *rules = json_add(draft, "compare", json_object_new_object());
	const char *usual = options->has_tolerance ? "tokens" : "lines";
	json_add_text(rules, "mode", options->compare ? options->compare : usual);
	json_add_bool(rules, "ignore_case", options->ignore_case);
	if (options->has_tolerance)
		json_add(rules, "tolerance", json_object_new_double(options->tolerance));
	return rules ? 0 : fail_memory(err);
}

int problem_options_apply(const struct problem_options *options, json_object *draft,
			  struct error *err)
{
	set_limit_everywhere(draft, "limits.time_ms", options->import.time_limit_ms);
	set_limit_everywhere(draft, "limits.memory_kb", options->import.memory_kb);
	if (options->stop_on_failure)
		json_add_bool(draft, "stop_on_failure", true);
	return options->compare || options->has_tolerance || options->ignore_case
		       ? set_comparison(options, draft, err)
		       : 0;
}

struct unpacking {
	struct work work;
	const struct package_limits *limits;
};

static int before_spooling(void *context, int64_t bytes, struct error *err)
{
	struct unpacking *unpacking = context;
	const struct package_limits *limits = unpacking->limits;
	if (limits->before_spooling && limits->before_spooling(limits->context, bytes, err) < 0)
		return -1;
	return work_yield(&unpacking->work, err);
}

int problem_draft(struct caller *caller, int source, int spool, const struct package_limits *limits,
		  const struct problem_options *options, struct package **package,
		  json_object **draft, struct error *err)
{
	struct unpacking unpacking = { .limits = limits };
	struct package_limits yielding = *limits;
	yielding.links_may_leave |= options->follows_links;
	yielding.before_spooling = before_spooling;
	yielding.context = &unpacking;
	bool is_read = work_begin(&unpacking.work, caller, err) == 0 &&
		       package_open(source, spool, &yielding, package, err) == 0 &&
		       package_import(*package, &options->import, draft, err) == 0;
	work_end(&unpacking.work);
	return is_read ? problem_options_apply(options, *draft, err) : -1;
}
