/* squashbox serve */
#include <getopt.h>
#include <grp.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/un.h>
#include <sys/wait.h>

#include "cli/local/delegate.h"
#include "cli/serve/callback_sender.h"
#include "cli/serve/control.h"
#include "cli/serve/private_webserver.h"
#include "cli/webserver/page.h"
#include "lib/config/settings_check.h"
#include "lib/config/sizing.h"
#include "lib/files.h"
#include "lib/log.h"
#include "lib/scope.h"
#include "lib/units.h"
#include "sandbox/launcher/member.h"

#define LOCK_FILE "serve.lock"
#define CLEAN_UP_MS 20000 /* for a launcher to unmount after its drain */
#define QUIET_POLL_MS 50
#define QUIET_POLLS 20

struct service {
	struct cli *cli;
	enum webserver_kind kind;
	int run_dir, lock, control, signals;
	struct web web;
	pid_t pool, proxy;
	struct callback_sender sender;
	bool stopping;
	int interrupts; /* a second one ends the wait for jobs */
	const char *lost; /* a child that has ended */
};

static int64_t longest_stop_ms(const struct settings *settings)
{
	return settings->drain_notice_ms + settings->drain_timeout_ms + CLEAN_UP_MS;
}

/* Builds and drops a private pool, whose error says what the host lacks. */
static int check_host(const struct settings *settings, struct error *err)
{
	int control = -1;
	pid_t launcher = member_start_private(settings, &control, err);
	if (launcher < 0)
		return fail_context(err, "this host cannot run boxes");
	close_fd(&control);
	waitpid(launcher, NULL, 0);
	return 0;
}

static bool pool_listens(const struct service *service)
{
	auto_close int pool = control_connect(service->run_dir, POOL_SOCKET_FILE, SOCK_NONBLOCK);
	return pool >= 0 || errno == EAGAIN;
}

static int check_vacant(const struct service *service, struct error *err)
{
	if (pool_listens(service))
		return fail(err, "a pool already listens on %s/" POOL_SOCKET_FILE,
			    service->cli->settings.run_dir);
	return service->kind == WEBSERVER_NONE ? 0 : listen_check_free(&service->web.address, err);
}

/* The children of a `serve` that was killed may still be draining. */
static int await_vacant(const struct service *service, struct error *err)
{
	int64_t deadline_us = now_us() + longest_stop_ms(&service->cli->settings) * US_PER_MS;
	for (int tries = 1; check_vacant(service, err) < 0; tries++) {
		if (faccessat(service->run_dir, CONTROL_SOCKET_FILE, F_OK, 0) < 0 ||
		    now_us() > deadline_us)
			return -1;
		if (tries == 50)
			log_message("warning", "waiting", err->text);
		usleep(20000);
	}
	return 0;
}

static int claim_instance(struct service *service, struct error *err)
{
	const char *path = service->cli->settings.run_dir;
	if (make_directories(path, 0755, err) < 0)
		return -1;
	service->run_dir = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	service->lock = openat(service->run_dir, LOCK_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (service->lock < 0)
		return fail_errno(err, "open %s/" LOCK_FILE, path);
	if (flock(service->lock, LOCK_EX | LOCK_NB) < 0)
		return fail(err,
			    "`squashbox serve` is already running in %s; another instance needs a "
			    "SQUASHBOX_HOME of its own",
			    path);
	if (await_vacant(service, err) < 0)
		return -1;
	unlinkat(service->run_dir, POOL_SOCKET_FILE, 0);
	service->control = control_listen(service->run_dir);
	return service->control < 0 ? fail_errno(err, "create %s/" CONTROL_SOCKET_FILE, path) : 0;
}

static int watch_signals(struct service *service, struct error *err)
{
	sigset_t signals;
	sigemptyset(&signals);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGCHLD);
	if (signal(SIGHUP, SIG_IGN) != SIG_IGN) /* as under nohup */
		sigaddset(&signals, SIGHUP);
	signal(SIGCHLD, SIG_DFL);
	signal(SIGPIPE, SIG_IGN); /* a log's reader may leave */
	sigprocmask(SIG_BLOCK, &signals, NULL);
	service->signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	/* The children of a child that is killed become ours, and so can be stopped. */
	if (service->signals < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) < 0)
		return fail_errno(err, "watch for signals");
	return 0;
}

/* A worker hangs up on a connection that sends nothing. A pool that dies resets it instead. */
static bool pool_answers(const void *context)
{
	const struct service *service = context;
	auto_close int pool = control_connect(service->run_dir, POOL_SOCKET_FILE, SOCK_NONBLOCK);
	char byte;
	return pool >= 0 && shutdown(pool, SHUT_WR) == 0 &&
	       poll(&(struct pollfd){ pool, POLLIN, 0 }, 1, 1000) > 0 &&
	       recv(pool, &byte, 1, 0) == 0;
}

static int start_pool(struct service *service, struct error *err)
{
	struct arena *arena = &service->cli->arena;
	const struct settings *settings = &service->cli->settings;
	const char *spawn = child_find_program("spawn-fcgi", "spawn-fcgi", arena, err);
	const char *watch = child_find_program("multiwatch", "multiwatch", arena, err);
	if (!spawn || !watch)
		return -1;
	const char *member = arena_printf(arena, "%s/squashbox-fcgi", service->cli->program_dir);
	const char *socket = arena_printf(arena, "%s/" POOL_SOCKET_FILE, settings->run_dir);
	const char *forks = arena_printf(arena, "--forks=%" PRId64, settings->processes);
	if (!member || !socket || !forks)
		return fail_memory(err);
	if (access(member, X_OK) < 0)
		return fail_errno(err, "find %s", member);
	if (strlen(socket) >= sizeof((struct sockaddr_un){ 0 }.sun_path))
		socket = CHILD_RUN_DIR "/" POOL_SOCKET_FILE;
	/* multiwatch abandons a member that dies 100 times running, each within two seconds.
	 * Version 1.0.0 sends SIGQUIT when told TERM; a member drains on either. */
	/* clang-format off */
	const char *argv[] = {
		spawn, "-n", "-s", socket, "-M", "0660", "-G", settings->web_group, "-b", "4096", "--",
		watch, forks, "--retry=100", "--timeout=2000", "--signal=TERM", "--", member, NULL,
	};
	/* clang-format on */
	struct child_plan plan = { argv, service->run_dir, .orphan_signal = SIGTERM };
	service->pool = child_start(&plan, err);
	return service->pool < 0
		       ? -1
		       : child_await(service->pool, "the pool", pool_answers, service, err);
}

static int start_proxy(struct service *service, struct error *err)
{
	const char *argv[] = {
		arena_printf(&service->cli->arena, "%s/squashbox", service->cli->program_dir),
		"proxy",
		NULL,
	};
	if (!argv[0])
		return fail_memory(err);
	struct child_plan plan = { argv, service->run_dir, .orphan_signal = SIGTERM };
	service->proxy = child_start(&plan, err);
	return service->proxy < 0 ? -1 : 0;
}

static void log_warning([[maybe_unused]] void *context, const struct error *warning)
{
	log_message("warning", "settings", warning->text);
}

static int write_includes(struct cli *cli, struct error *err)
{
	auto_key_store struct key_store store;
	/* The keys may be on a read-only mount, where somebody else keeps the includes. */
	if (key_store_open(&store, &cli->settings, err) < 0 ||
	    (webserver_sync(cli, &store, err) < 0 && err->errnum != EROFS))
		return -1;
	settings_visit_warnings(&cli->settings, store.keys, log_warning, NULL);
	const char *anonymous = cli->settings.anonymous_key;
	if (!store.keys)
		log_message("warning", "serve",
			    "there is no key yet; run `squashbox key add NAME`");
	else if (*anonymous && !keys_find(store.keys, anonymous))
		log_message("warning", "serve",
			    "anonymous_key names no key; add it with `squashbox key add`");
	return 0;
}

static void log_addresses(struct buffer *line, const struct web *web)
{
	const struct settings *settings = &web->cli->settings;
	auto_buffer struct buffer url = { 0 };
	buffer_printf(&url, "%s://%s:%d%s", *settings->tls_key_file ? "https" : "http",
		      web->address.host, web->address.port, settings->path_prefix);
	const char *text = buffer_text(&url);
	log_field(line, "url", "%s", text);
	log_field(line, "page", "%s%sui/", text, url.size && text[url.size - 1] == '/' ? "" : "/");
}

static void log_ready(const struct service *service)
{
	struct buffer line = log_start("info", "ready");
	log_field(&line, "front", "%s", webserver_names[service->kind]);
	if (service->kind == WEBSERVER_NONE)
		log_field(&line, "socket", "%s/" POOL_SOCKET_FILE, service->cli->settings.run_dir);
	else
		log_addresses(&line, &service->web);
	log_finish(&line);
}

static int start(struct service *service, struct error *err)
{
	struct cli *cli = service->cli;
	bool has_web = service->kind != WEBSERVER_NONE;
	const struct group *group = getgrnam(cli->settings.web_group);
	if (!group)
		return fail_invalid(err,
				    "there is no group '%s'; set web_group to the web server's",
				    cli->settings.web_group);
	if ((has_web && web_prepare(&service->web, cli, service->kind, group->gr_gid, err) < 0) ||
	    claim_instance(service, err) < 0 || watch_signals(service, err) < 0 ||
	    write_includes(cli, err) < 0 || webserver_copy_page(cli, err) < 0 ||
	    check_host(&cli->settings, err) < 0 ||
	    (*cli->settings.pip_proxy && start_proxy(service, err) < 0) ||
	    start_pool(service, err) < 0)
		return -1;
	service->web.plan.run_dir = service->run_dir;
	if (has_web && web_start(&service->web, err) < 0)
		return -1;
	sizing_log(&cli->settings);
	log_ready(service);
	return 0;
}

static void take_signals(struct service *service)
{
	struct signalfd_siginfo info;
	while (read(service->signals, &info, sizeof info) == sizeof info) {
		service->stopping |= info.ssi_signo != SIGCHLD;
		service->interrupts += info.ssi_signo == SIGINT;
	}
	pid_t *pids[] = { &service->pool, &service->proxy, &service->web.pid };
	const char *names[] = { "the pool", "the package proxy", webserver_names[service->kind] };
	for (pid_t pid; (pid = waitpid(-1, NULL, WNOHANG)) > 0;) {
		callback_sender_reaped(&service->sender, pid);
		for (size_t i = 0; i < COUNT_OF(pids); i++) {
			if (*pids[i] == pid) {
				*pids[i] = 0;
				service->lost = names[i];
			}
		}
	}
}

/* One reload serves all who are waiting, as each changed the keys before it connected. */
static void answer_reloads(struct service *service)
{
	int connections[64], status = 0;
	size_t count = 0;
	while (count < COUNT_OF(connections) &&
	       (connections[count] = accept4(service->control, NULL, NULL, SOCK_CLOEXEC)) >= 0)
		count++;
	struct error err;
	if (count && service->kind != WEBSERVER_NONE)
		status = web_reload(&service->web, &err) < 0 ? -1 : 1;
	if (status < 0)
		log_message("error", "reload", err.text);
	while (count--) {
		control_reply(connections[count], status, &err);
		close(connections[count]);
	}
}

static int supervise(struct service *service, struct error *err)
{
	for (;;) {
		take_signals(service);
		if (service->stopping)
			return 0;
		if (service->lost)
			return fail(err, "%s stopped", service->lost);
		struct pollfd fds[] = { { service->signals, POLLIN, 0 },
					{ service->control, POLLIN, 0 } };
		int wait_ms =
			callback_sender_tend(&service->sender, service->cli, service->run_dir);
		if (poll(fds, COUNT_OF(fds), wait_ms) > 0 && fds[1].revents)
			answer_reloads(service);
	}
}

/* Waits until `*pid` has ended, or with no `pid` until all our children have. */
static void await_end(struct service *service, const pid_t *pid, int64_t timeout_ms)
{
	int64_t deadline_us = now_us() + timeout_ms * US_PER_MS;
	for (;;) {
		take_signals(service);
		siginfo_t info;
		bool waiting =
			pid ? *pid > 0 : waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
		int64_t left_ms = (deadline_us - now_us()) / US_PER_MS;
		if (!waiting || left_ms <= 0 || service->interrupts > 1)
			return;
		poll(&(struct pollfd){ service->signals, POLLIN, 0 }, 1, (int)left_ms);
	}
}

/* A web server that is stopping also waits for a connection that has sent no request, such as a
 * browser's spare one. So it is killed once the pool is gone and it has sent nothing for a second.
 */
static void await_last_reply(struct service *service, int64_t deadline_us)
{
	const struct web *web = &service->web;
	for (int quiet = 0; web->pid > 0 && now_us() < deadline_us && service->interrupts < 2;) {
		quiet = pool_listens(service) || web_may_be_sending(web) ? 0 : quiet + 1;
		if (quiet > QUIET_POLLS)
			kill(-web->pid, SIGKILL); /* with nginx's workers */
		await_end(service, &web->pid, QUIET_POLL_MS);
	}
}

/* The web server outlasts the pool, to deliver the replies of the jobs that drain. */
static void stop(struct service *service)
{
	const struct settings *settings = &service->cli->settings;
	if (service->control < 0)
		return;
	close_fd(&service->control);
	if (service->pool > 0) {
		log_message("info", "stop", "draining");
		kill(service->pool, SIGTERM);
	}
	await_end(service, &service->pool, longest_stop_ms(settings));
	/* Those that a killed multiwatch or nginx left to us are among them. */
	auto_buffer struct buffer children = { 0 };
	child_list(getpid(), &children);
	for (size_t i = 0; i < children.size / sizeof(pid_t); i++) {
		pid_t pid = ((const pid_t *)children.data)[i];
		kill(pid, pid == service->web.pid ? web_stop_signal(&service->web) : SIGTERM);
	}
	int64_t deadline_us = now_us() + settings->io_timeout_ms * US_PER_MS;
	await_last_reply(service, deadline_us);
	await_end(service, NULL, (deadline_us - now_us()) / US_PER_MS);
	child_kill_all();
	unlinkat(service->run_dir, POOL_SOCKET_FILE, 0);
	unlinkat(service->run_dir, CONTROL_SOCKET_FILE, 0);
}

static int choose_webserver(const char *name, enum webserver_kind *kind, struct error *err)
{
	for (*kind = 0; *kind <= WEBSERVER_NONE; ++*kind)
		if (strcasecmp(name, webserver_names[*kind]) == 0)
			return 0;
	return fail_invalid(err, "front must be nginx, caddy or none, not '%s'", name);
}

static int run_serve(struct cli *cli, int argc, char **argv, struct error *err)
{
	static const struct option options[] = { { "front", required_argument, NULL, 'f' },
						 { "listen", required_argument, NULL, 'l' },
						 { "help", no_argument, NULL, 'h' },
						 { 0 } };
	for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
		if (option != 'f' && option != 'l')
			return option == 'h' ? cli_help(argv[0])
					     : cli_bad_option(option, argv, err);
		*(option == 'f' ? &cli->settings.front : &cli->settings.listen) = optarg;
	}
	if (optind != argc)
		return fail_invalid(err, "serve takes only options; see `squashbox serve --help`");
	struct service service = { cli, .run_dir = -1, .lock = -1, .control = -1, .signals = -1 };
	if (choose_webserver(cli->settings.front, &service.kind, err) < 0 ||
	    delegate_cgroup(cli, err) < 0)
		return -1;
	int status = start(&service, err) < 0 ? -1 : supervise(&service, err);
	stop(&service);
	close_fd(&service.signals);
	close_fd(&service.lock);
	close_fd(&service.run_dir);
	return status;
}

const struct command command_serve = {
	"serve",
	"[--front nginx|caddy|none] [--listen 127.0.0.1:3000]",
	"run the pool and a private web server, in the foreground\n\n"
	"  --front SERVER   nginx, caddy, or none for the pool alone\n"
	"  --listen ADDRESS where the web server listens, as HOST:PORT",
	run_serve,
};
