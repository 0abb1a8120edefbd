/* The routes that describe the server. */
#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include "config.h"
#include "fcgi/judge0/call.h"
#include "fcgi/judge0/judge0.h"
#include "fcgi/judge0/limits.h"
#include "fcgi/judge0/status.h"
#include "lib/config/callback_hosts.h"
#include "lib/scope.h"
#include "lib/units.h"

#define PRODUCT "Squashbox " PACKAGE_VERSION

int judge0_statuses(struct http *http, [[maybe_unused]] struct error *err)
{
	json_object *list = json_object_new_array();
	for (enum judge0_status status = STATUS_IN_QUEUE; status < STATUS_END; status++)
		json_add(list, NULL, judge0_status_json(status));
	http_reply(http, 200, list);
	return 0;
}

int judge0_about(struct http *http, [[maybe_unused]] struct error *err)
{
	json_object *reply = json_object_new_object();
	json_add_text(reply, "version", judge0_edition_version(judge0_edition(http)));
	json_add_text(reply, "homepage", PACKAGE_URL);
	json_add_text(reply, "source_code", PACKAGE_URL);
	json_add_text(reply, "maintainer", PRODUCT);
	http_reply(http, 200, reply);
	return 0;
}

static int reply_text(struct http *http, const char *text)
{
	http_reply_bytes(http, 200, "text/plain; charset=utf-8", text_bytes(text));
	return 0;
}

int judge0_version(struct http *http, [[maybe_unused]] struct error *err)
{
	return reply_text(http, judge0_edition_version(judge0_edition(http)));
}

int judge0_license(struct http *http, [[maybe_unused]] struct error *err)
{
	return reply_text(http, PRODUCT " is under the MIT License.\n");
}

int judge0_isolate(struct http *http, [[maybe_unused]] struct error *err)
{
	return reply_text(http, PRODUCT " has its own sandbox, and does not use isolate.\n");
}

static void add_limit(json_object *config, const char *prefix, const struct judge0_limit_rule *rule,
		      int64_t value)
{
	char name[64];
	snprintf(name, sizeof name, "%s%s", prefix, rule->name);
	if (rule->is_time)
		json_add_seconds(config, name, value * US_PER_MS);
	else
		json_add_int(config, name, value);
}

static void add_switches(json_object *config, const struct settings *settings)
{
	bool per_process = settings->judge0_accept_per_process;
	const struct {
		const char *name;
		bool is_on;
	} switches[] = {
		{ "maintenance_mode", false },
		{ "enable_wait_result", true },
		{ "enable_compiler_options", true },
		{ "enable_command_line_arguments", true },
		{ "enable_submission_delete", settings->judge0_allow_delete },
		{ "enable_callbacks", *settings->callback_hosts != '\0' },
		{ "enable_additional_files", true },
		{ "enable_batched_submissions", true },
		{ "enable_per_process_and_thread_time_limit", false },
		{ "allow_enable_per_process_and_thread_time_limit", per_process },
		{ "enable_per_process_and_thread_memory_limit", false },
		{ "allow_enable_per_process_and_thread_memory_limit", per_process },
		{ "redirect_stderr_to_stdout", false },
		{ "use_docs_as_homepage", false },
		{ "enable_network", false },
		{ "allow_enable_network", false },
	};
	for (size_t i = 0; i < COUNT_OF(switches); i++)
		json_add_bool(config, switches[i].name, switches[i].is_on);
}

/* About how often a callback that keeps failing is tried; docs/reference/api/callbacks.md has the
 * rule. */
static int64_t callback_tries(const struct settings *settings)
{
	int64_t tries = 1;
	for (int64_t spent_ms = 0; spent_ms < settings->callback_give_up_ms; tries++)
		spent_ms += settings->callback_retry_ms << least(tries - 1, CALLBACK_DOUBLINGS);
	return tries;
}

int judge0_config_info(struct http *http, [[maybe_unused]] struct error *err)
{
	const struct settings *settings = http->caller.settings;
	json_object *config = json_object_new_object();
	add_switches(config, settings);
	for (int limit = 0; limit < JUDGE0_LIMIT_COUNT; limit++) {
		struct limit_range range = judge0_limit_range(settings, NULL, limit);
		add_limit(config, "", &judge0_limit_rules[limit], range.fallback);
		add_limit(config, "max_", &judge0_limit_rules[limit], range.ceiling);
	}
	json_add(config, "allowed_languages_for_compile_options", json_object_new_array());
	json_add_int(config, "callbacks_max_tries", callback_tries(settings));
	json_add_seconds(config, "callbacks_timeout", settings->callback_timeout_ms * US_PER_MS);
	json_add_int(config, "max_queue_size", settings->max_stored_jobs);
	json_add_int(config, "max_extract_size", settings->judge0_extract_file_kb);
	json_add_int(config, "max_submission_batch_size", settings->judge0_max_batch);
	json_add_seconds(config, "submission_cache_duration", 0);
	http_reply(http, 200, config);
	return 0;
}

/* lscpu's names for lines of /proc/cpuinfo. An architecture may have none of them. */
static void add_processor(json_object *reply)
{
	static const char *const names[][2] = {
		{ "vendor_id\t", "Vendor ID" }, { "cpu family\t", "CPU family" },
		{ "model\t", "Model" },		{ "model name\t", "Model name" },
		{ "stepping\t", "Stepping" },	{ "cpu MHz\t", "CPU MHz" },
	};
	auto_file FILE *file = fopen("/proc/cpuinfo", "re");
	/* An empty line ends the first processor. */
	for (char line[256]; file && fgets(line, sizeof line, file) && *line != '\n';) {
		const char *colon = strchr(line, ':');
		for (size_t i = 0; colon && i < COUNT_OF(names); i++)
			if (strncmp(line, names[i][0], strlen(names[i][0])) == 0)
				json_add_bytes(reply, names[i][1],
					       bytes_trim(text_bytes(colon + 1)), ENCODING_UTF8);
	}
}

static const char *gibibytes(struct arena *arena, double bytes)
{
	return arena_printf(arena, "%.1fG", bytes / (double)GIB);
}

int judge0_system_info(struct http *http, struct error *err)
{
	struct utsname system;
	struct sysinfo totals;
	if (uname(&system) < 0 || sysinfo(&totals) < 0)
		return fail_errno(err, "describe the host");
	struct host_capacity host = http->server->settings->host;
	json_object *reply = json_object_new_object();
	json_add_text(reply, "Architecture", system.machine);
	json_add_text(reply, "CPU(s)", arena_printf(&http->arena, "%d", (int)capacity_cpus(host)));
	add_processor(reply);
	json_add_text(reply, "Mem", gibibytes(&http->arena, (double)host.memory_bytes));
	json_add_text(reply, "Swap",
		      gibibytes(&http->arena, (double)totals.totalswap * totals.mem_unit));
	http_reply(http, 200, reply);
	return 0;
}
