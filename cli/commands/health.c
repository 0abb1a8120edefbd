/* squashbox health */
#include <getopt.h>

#include "cli/build/installed.h"
#include "cli/build/outdated.h"
#include "cli/callbacks/certificates.h"
#include "cli/callbacks/parent.h"
#include "cli/client/probe.h"
#include "cli/health/checks.h"
#include "cli/health/permissions.h"
#include "cli/local/engine.h"
#include "cli/terminal/terminal.h"
#include "cli/webserver/files.h"
#include "lib/config/settings_check.h"
#include "lib/scope.h"

#define INSTALL_FIX "run `squashbox install " USUAL_LANGUAGE "`"
#define SETTINGS_FIX "correct it in squashbox.ini, its SQUASHBOX_ variable, or keys.ini"
#define SERVER_TIMEOUT_S 60

static void add_warning(void *findings, const struct error *warning)
{
	findings_add(findings, "settings", FINDING_WARNING, SETTINGS_FIX, "%s", warning->text);
}

static void check_settings(struct cli *cli, json_object *findings)
{
	const struct settings *settings = &cli->settings;
	struct key *keys = NULL;
	struct error err;
	/* Somebody who may not read the keys can still check the rest. */
	if (webserver_check_settings(settings, &err) < 0 ||
	    (key_store_peek(settings, &cli->arena, &keys, &err) < 0 && err.errnum != EACCES))
		findings_add(findings, "settings", FINDING_FAILED, SETTINGS_FIX, "%s", err.text);
	else if (!settings_visit_warnings(settings, keys, add_warning, findings))
		findings_add(findings, "settings", FINDING_OK, NULL, "%s",
			     access(settings->file, F_OK) == 0
				     ? settings->file
				     : "there is no file, so the defaults hold");
}

static void check_bundles(const struct cli *cli, const struct catalog *catalog,
			  json_object *findings)
{
	int count = 0;
	int64_t bytes = 0;
	char size[32];
	for (const struct bundle *bundle = catalog->bundles; bundle; bundle = bundle->next, count++)
		bytes += installed_size(bundle);
	if (catalog->faults.size)
		findings_add(findings, "bundles", FINDING_FAILED,
			     "install it again, or remove it with `squashbox uninstall FILE`",
			     "%.*s", (int)catalog->faults.size - 2, catalog->faults.data);
	else if (!count)
		findings_add(findings, "bundles", FINDING_FAILED, INSTALL_FIX,
			     "there are none in %s", cli->settings.bundles_dir);
	else
		findings_add(findings, "bundles", FINDING_OK, NULL, "%d in %s (%s)", count,
			     cli->settings.bundles_dir, format_size(bytes, size));
}

static void check_rebuilds(struct cli *cli, const struct catalog *catalog, json_object *findings)
{
	auto_recipes struct recipe *recipes = NULL;
	struct error ignored;
	if (recipes_add_shipped(cli, &recipes, &ignored) < 0)
		return;
	for (const struct bundle *bundle = catalog->bundles; bundle; bundle = bundle->next) {
		const char *command = outdated_rebuild_command(cli, recipes, &bundle->manifest);
		if (command)
			findings_add(findings, "recipes", FINDING_WARNING,
				     arena_printf(&cli->arena, "run `%s`", command),
				     "%s@%s still runs, but its recipe has fixes",
				     bundle->manifest.bundle, bundle->manifest.version);
	}
}

static void check_job(struct cli *cli, const struct catalog *catalog, json_object *findings)
{
	auto_json json_object *owner = NULL;
	struct sample sample;
	struct error err;
	const struct language *language =
		sample_find_any(cli, catalog, NULL, &sample, &owner, &err);
	if (!language || geteuid() != 0) {
		findings_add(findings, "job", FINDING_SKIPPED, NULL, "%s",
			     language ? "it needs root" : err.text);
		return;
	}
	auto_local struct local_engine local;
	auto_job_result struct job_result result = JOB_RESULT_EMPTY;
	if (local_open(&local, cli, &err) == 0 &&
	    sample_run(&local.caller, language, &sample, &result, &err) > 0)
		findings_add(findings, "job", FINDING_OK, NULL,
			     "a %s@%s program gave the right output", language->id,
			     language->version);
	else
		findings_add(findings, "job", FINDING_FAILED,
			     "mend what failed above; if nothing did, install the language again",
			     "a %s program: %s", language->id, err.text);
}

static void check_server_job(struct cli *cli, const struct client *client, json_object *findings)
{
	auto_probe struct probe probe;
	auto_json json_object *reply = NULL;
	struct error err;
	if (probe_open(&probe, cli, client, NULL, &err) == 0 &&
	    client_call(client, EXECUTE_PATH, probe.request, &reply, &err) == 0 &&
	    probe_check(&probe, reply, &err) == 0)
		findings_add(findings, "served job", FINDING_OK, NULL,
			     "a %s program gave the right output", probe.language);
	else if (err.kind == ERROR_UNAUTHORIZED && !client->key)
		findings_add(findings, "served job", FINDING_SKIPPED,
			     "give --key, or set SQUASHBOX_KEY", "it needs a key");
	else
		findings_add(
			findings, "served job", FINDING_FAILED,
			err.kind == ERROR_UNAUTHORIZED
				? "make a key with `squashbox key add NAME`"
				: "read the server's log, and run `squashbox health` on its host",
			"%s", err.text);
}

/* A server that nobody named need not be running, but one that answers must be well. */
static void check_server(struct cli *cli, const struct client *client, json_object *findings)
{
	auto_json json_object *reply = NULL;
	struct error err;
	if (client_call(client, "/readyz", NULL, &reply, &err) == 0) {
		findings_add(findings, "web server", FINDING_OK, NULL, "%s is ready",
			     client->shown_url);
		check_server_job(cli, client, findings);
	} else if (err.kind == ERROR_UNAVAILABLE) {
		findings_add(findings, "web server", FINDING_FAILED,
			     "mend what failed above; if nothing did, its pool is down or "
			     "stopping, so read its log",
			     "%s", err.text);
	} else {
		findings_add(findings, "web server",
			     client->url_given ? FINDING_FAILED : FINDING_WARNING,
			     "start it with `squashbox serve`, or give its address with --url",
			     "%s", err.text);
	}
}

static void check_callbacks(const struct settings *settings, json_object *findings)
{
	auto_close int certificates = -1;
	struct error err;
	if (!*settings->callback_hosts)
		return;
	if (geteuid() != 0)
		findings_add(findings, "callbacks", FINDING_SKIPPED, NULL, "it needs root");
	else if (certificates_gather(settings, &certificates, &err) < 0)
		findings_add(findings, "callbacks", FINDING_FAILED, SETTINGS_FIX, "%s", err.text);
	else if (!callbacks_are_running(settings))
		findings_add(
			findings, "callbacks", FINDING_WARNING,
			"start `squashbox serve`, or `squashbox callbacks` beside your own pool",
			"nothing sends them");
	else
		findings_add(findings, "callbacks", FINDING_OK, NULL, "their sender is running");
}

static void check_all(struct cli *cli, const struct client *client, json_object *findings)
{
	struct error err;
	check_host(cli, findings);
	check_settings(cli, findings);
	check_permissions(&cli->settings, findings);
	auto_catalog struct catalog *catalog = installed_catalog(cli, &err);
	if (catalog) {
		check_bundles(cli, catalog, findings);
		check_rebuilds(cli, catalog, findings);
		check_job(cli, catalog, findings);
	} else {
		findings_add(findings, "bundles", FINDING_FAILED,
			     "check the bundles_dir setting, and who may read that folder", "%s",
			     err.text);
	}
	check_server(cli, client, findings);
	check_callbacks(&cli->settings, findings);
}

static int run_health(struct cli *cli, int argc, char **argv, struct error *err)
{
	static const struct option options[] = { CLIENT_OPTIONS,
						 { "json", no_argument, NULL, 'j' },
						 { "help", no_argument, NULL, 'h' },
						 { 0 } };
	struct client client = { 0 };
	bool as_json = false;
	for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
		if (option == 'j')
			as_json = true;
		else if (!client_take_option(&client, option, optarg))
			return cli_other_option(option, argv, err);
	}
	if (cli_no_more_arguments(argc, argv, err) < 0 || client_open(&client, cli, err) < 0)
		return -1;
	client.timeout_s = SERVER_TIMEOUT_S;
	auto_json json_object *findings = json_object_new_array();
	check_all(cli, &client, findings);
	if ((as_json ? cli_print_json(findings, err) : findings_print(findings, err)) < 0)
		return -1;
	return findings_have_failure(findings) ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command command_health = {
	"health",
	"[--json]",
	"check the host, the web server and a real job, and say how to fix what fails\n\n"
	"  --json                  print JSON\n" CLIENT_HELP,
	run_health,
};
