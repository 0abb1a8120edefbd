/* squashbox key */
#include <ctype.h>
#include <getopt.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>

#include "cli/keys/list.h"
#include "cli/keys/usage.h"
#include "cli/serve/control.h"
#include "cli/webserver/files.h"
#include "lib/config/settings_check.h"
#include "lib/scope.h"

#define MAX_VALUE_SIZE 4096

struct request {
	const char *name;
	struct buffer lines; /* the new key's settings, for keys.ini */
	bool as_json;
};

static int add_setting(struct cli *cli, struct request *request, const char *name,
		       const char *value, struct error *err)
{
	struct settings changed = cli->settings;
	if (settings_set(&changed, name, value, true, &cli->arena, err) < 0 ||
	    settings_check_text(name, value, err) < 0)
		return -1;
	bool fits = strlen(value) <= MAX_VALUE_SIZE;
	for (const char *letter = value; *letter; letter++)
		fits &= !iscntrl((unsigned char)*letter) && !strchr(";\"'", *letter);
	if (!fits)
		return fail_invalid(
			err, "%s must be one line of at most %d bytes, without ';' or quotes", name,
			MAX_VALUE_SIZE);
	buffer_printf(&request->lines, "%s = %s\n", name, value);
	return request->lines.failed ? fail_memory(err) : 0;
}

static int add_assignment(struct cli *cli, struct request *request, const char *assignment,
			  struct error *err)
{
	const char *equals = strchr(assignment, '=');
	if (!equals)
		return fail_invalid(err, "--set takes NAME=VALUE, not '%s'", assignment);
	auto_free char *name = strndup(assignment, (size_t)(equals - assignment));
	return name ? add_setting(cli, request, name, equals + 1, err) : fail_memory(err);
}

static int add_key(struct cli *cli, struct key_store *store, const struct request *request,
		   struct error *err)
{
	if (webserver_check_settings(&cli->settings, err) < 0 || key_store_read(store, err) < 0)
		return -1;
	if (keys_find(store->keys, request->name))
		return fail_invalid(err,
				    "there is a key named '%s' already; to replace it, first run "
				    "`squashbox key revoke %s`",
				    request->name, request->name);
	if (key_store_add(store, request->name, buffer_text(&request->lines), err) < 0 ||
	    key_store_read(store, err) < 0)
		return -1;
	/* Before anything else can fail, as the key exists now. */
	puts(key_store_token(store, keys_find(store->keys, request->name)));
	return fflush(stdout) == 0 ? 0 : fail_errno(err, "write the token");
}

static int revoke_key(struct cli *cli, struct key_store *store, const struct request *request,
		      struct error *err)
{
	(void)cli;
	return key_store_remove(store, request->name, err);
}

/* Its output goes to standard error, which leaves the token alone on standard output. */
static int run_reload_command(const char *command, struct error *err)
{
	const char *argv[] = { "sh", "-c", command, NULL };
	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
	pid_t pid = 0;
	int status = 0;
	errno = posix_spawn(&pid, "/bin/sh", &actions, NULL, (char **)argv, environ);
	bool ran = !errno && waitpid(pid, &status, 0) == pid;
	posix_spawn_file_actions_destroy(&actions);
	if (!ran)
		return fail_errno(err, "run reload_command");
	return status ? fail(err, "reload_command failed: %s", command) : 0;
}

static int reload_web_server(const struct settings *settings, struct error *err)
{
	int reloaded = control_request_reload(settings, err);
	if (reloaded < 0)
		return -1;
	if (*settings->reload_command)
		return run_reload_command(settings->reload_command, err);
	if (!reloaded)
		fputs("If your own web server includes Squashbox, reload it: `systemctl reload "
		      "nginx` or "
		      "`systemctl reload caddy`.\n",
		      stderr);
	return 0;
}

static const struct action {
	const char *name, *options;
	int least_names, most_names;
	int (*change)(struct cli *cli, struct key_store *store, const struct request *request,
		      struct error *err);
} actions[] = {
	{ "add", "ras", 1, 1, add_key }, { "revoke", "", 1, 1, revoke_key },
	{ "sync", "", 0, 0, NULL },	 { "list", "j", 0, 0, NULL },
	{ "usage", "j", 0, 1, NULL },
};

static void warn_of([[maybe_unused]] void *context, const struct error *warning)
{
	cli_warn("warning: %s", warning->text);
}

static int change_keys(struct cli *cli, const struct action *action, const struct request *request,
		       struct error *err)
{
	auto_key_store struct key_store store;
	if (key_store_open(&store, &cli->settings, err) < 0)
		return err->errnum == EACCES ? fail_context(err, "try sudo") : -1;
	if (action->change && action->change(cli, &store, request, err) < 0)
		return -1;
	int status = webserver_sync(cli, &store, err);
	if (status == 0)
		settings_visit_warnings(&cli->settings, store.keys, warn_of, NULL);
	key_store_close(&store); /* serve takes the lock to read them */
	if (status == 0 && reload_web_server(&cli->settings, err) == 0)
		return 0;
	if (action->change)
		error_prepend(err, "the change is saved, but the web server does not have it until "
				   "`squashbox key sync` succeeds");
	return -1;
}

/* Returns 1 after --help. */
static int read_options(struct cli *cli, int argc, char **argv, const struct action *action,
			struct request *request, struct error *err)
{
	static const struct option options[] = {
		{ "rate", required_argument, NULL, 'r' }, { "admin", no_argument, NULL, 'a' },
		{ "set", required_argument, NULL, 's' },  { "json", no_argument, NULL, 'j' },
		{ "help", no_argument, NULL, 'h' },	  { 0 },
	};
	optind = 2;
	for (int option, index = 0;
	     (option = getopt_long(argc, argv, ":h", options, &index)) != -1;) {
		if (option == 'h')
			return cli_help(argv[0]) + 1;
		if (option == '?' || option == ':')
			return cli_bad_option(option, argv, err);
		if (!strchr(action->options, option))
			return fail_invalid(err, "key %s does not take --%s", action->name,
					    options[index].name);
		request->as_json |= option == 'j';
		if ((option == 'r' && add_setting(cli, request, "rate", optarg, err) < 0) ||
		    (option == 'a' && add_setting(cli, request, "admin", "true", err) < 0) ||
		    (option == 's' && add_assignment(cli, request, optarg, err) < 0))
			return -1;
	}
	if (argc - optind < action->least_names || argc - optind > action->most_names)
		return fail_invalid(err, "key %s takes %s name; see `squashbox key --help`",
				    action->name, action->most_names ? "one" : "no");
	request->name = argv[optind];
	if (request->name && !key_name_is_valid(request->name))
		return fail_invalid(err,
				    "a key's name is up to %d letters, digits and signs from ._@-, "
				    "and starts with a letter or digit",
				    KEY_NAME_SIZE - 1);
	return 0;
}

static int run_key(struct cli *cli, int argc, char **argv, struct error *err)
{
	const char *word = argc > 1 ? argv[1] : "";
	if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
		return cli_help(argv[0]);
	const struct action *action = actions;
	while (strcmp(action->name, word) != 0)
		if (++action == actions + COUNT_OF(actions))
			return fail_invalid(err, "key takes add, list, revoke, sync or usage; see "
						 "`squashbox key --help`");
	struct request request = { 0 };
	int status = read_options(cli, argc, argv, action, &request, err);
	if (status == 0 && strcmp(word, "usage") == 0)
		status = key_usage_print(cli, request.name, request.as_json, err);
	else if (status == 0)
		status = strcmp(word, "list") == 0 ? key_list_print(cli, request.as_json, err)
						   : change_keys(cli, action, &request, err);
	buffer_free(&request.lines);
	return status < 0 ? -1 : 0;
}

const struct command command_key = {
	"key",
	"add NAME [OPTION]... | list [--json] | revoke NAME | sync | usage [NAME] [--json]",
	"manage API keys\n\n"
	"  add NAME           make a key, and print its token\n"
	"  list               show the keys and their settings, without tokens\n"
	"  revoke NAME        remove a key\n"
	"  sync               rewrite the web servers' includes after an edit of settings or keys\n"
	"  usage [NAME]       show each key's jobs, CPU time and quota, or one key's days\n"
	"  --rate N/min|none  the new key's requests a minute\n"
	"  --admin            let it read /metrics and clear the mount cache\n"
	"  --set NAME=VALUE   change a setting for this key alone\n"
	"  --json             list, or show usage, as JSON",
	run_key,
};
