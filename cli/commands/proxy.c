/* squashbox proxy: becomes a tinyproxy that lets the installer of Python requirements reach the
 * package index, and nothing else. */
#include <pwd.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "cli/serve/package_index.h"
#include "cli/serve/proxy_files.h"
#include "engine/packages/tunnel.h"
#include "lib/files.h"
#include "lib/log.h"
#include "lib/scope.h"
#include "sandbox/kernel/privileges.h"

/* tinyproxy answers for this name itself, with a file of ours. From it the installer learns which
 * index to ask and whom to trust; see engine/packages/install.py. */
#define SETTINGS_HOST "settings.squashbox.invalid"

/* Returns a descriptor that tinyproxy inherits, so nothing is left on a disk. */
static int put_in_memory(const struct buffer *text, struct error *err)
{
	auto_close int file = text->failed ? -1 : memfd_create("proxy", 0);
	if (file < 0 || write_all(file, text->data, text->size) < 0)
		return fail_errno(err, "write the proxy's files");
	return take_fd(&file);
}

static int give_up_root(struct error *err)
{
	if (geteuid() != 0)
		return 0;
	const struct passwd *nobody = getpwnam("nobody");
	if (!nobody)
		return fail(err,
			    "there is no user 'nobody'; run the proxy as another user than root");
	/* Whether it dies with its parent is the parent's choice. */
	int death_signal = 0;
	prctl(PR_GET_PDEATHSIG, &death_signal);
	if (privileges_give_up(nobody->pw_uid, err) < 0)
		return -1;
	prctl(PR_SET_PDEATHSIG, death_signal);
	return 0;
}

static int become_tinyproxy(const struct settings *settings, const struct proxy_address *address,
			    struct proxy_files *files, struct error *err)
{
	auto_close int filter = put_in_memory(&files->filter, err);
	auto_close int page = filter < 0 ? -1 : put_in_memory(&files->settings, err);
	buffer_printf(&files->configuration,
		      "Listen %s\nPort %s\nMaxClients %ld\nTimeout 120\nLogLevel Notice\n"
		      "DisableViaHeader Yes\nStatHost \"" SETTINGS_HOST "\"\n"
		      "StatFile \"/proc/self/fd/%d\"\nFilter \"/proc/self/fd/%d\"\n"
		      "FilterType ere\nFilterURLs Yes\nFilterDefaultDeny Yes\n",
		      address->host, address->port, (long)settings->max_installs * TUNNEL_CHANNELS,
		      page, filter);
	auto_close int configuration = page < 0 ? -1 : put_in_memory(&files->configuration, err);
	if (configuration < 0 || give_up_root(err) < 0)
		return -1;
	char path[32];
	snprintf(path, sizeof path, "/proc/self/fd/%d", configuration);
	/* The operator's environment may hold secrets, and tinyproxy needs none of it. */
	execvpe("tinyproxy", (char *[]){ "tinyproxy", "-d", "-c", path, NULL }, (char *[]){ NULL });
	return fail_errno(err, "start tinyproxy (install the package tinyproxy-bin)");
}

static int start_proxy(struct cli *cli, struct error *err)
{
	struct proxy_address address;
	if (!*cli->settings.pip_proxy)
		return fail_invalid(err, "set pip_proxy to the address to listen on, such as "
					 "127.0.0.1:3128");
	if (proxy_address_parse(cli->settings.pip_proxy, &address, err) < 0)
		return fail_context(err, "pip_proxy");
	__attribute__((cleanup(package_index_free))) struct package_index index = { 0 };
	auto_proxy_files struct proxy_files files = { 0 };
	if (package_index_find(cli, &index, err) < 0 ||
	    proxy_files_allow(&files, buffer_text(&index.hosts), err) < 0)
		return -1;
	if (!files.filter.size)
		return fail_invalid(err, "pip_hosts names no host");
	buffer_append_text(&files.filter, "^http://" SETTINGS_HOST "/$\n");
	buffer_printf(&files.settings, "# squashbox pip settings 1\n%s# certificates\n%s",
		      buffer_text(&index.options), buffer_text(&index.certificates));
	struct buffer line = log_start("info", "proxy");
	log_field(&line, "listen", "%s", cli->settings.pip_proxy);
	log_field(&line, "hosts", "%s", buffer_text(&index.hosts));
	log_finish(&line);
	return become_tinyproxy(&cli->settings, &address, &files, err);
}

static int run_proxy(struct cli *cli, int argc, char **argv, struct error *err)
{
	int status = cli_read_json_flag(argc, argv, NULL, err);
	if (status < 1)
		return status;
	return cli_no_more_arguments(argc, argv, err) < 0 ? -1 : start_proxy(cli, err);
}

const struct command command_proxy = {
	.name = "proxy",
	.arguments = "",
	.summary = "run the proxy through which Python requirements are fetched",
	.run = run_proxy,
};
