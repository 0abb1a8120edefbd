#include "cli/local/engine.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "lib/scope.h"
#include "sandbox/launcher/member.h"

int local_open(struct local_engine *local, const struct cli *cli, struct error *err)
{
	const struct settings *settings = &cli->settings;
	*local = (struct local_engine){ .control = -1,
					.bundles_dir = -1,
					.engine = { .shared_dir = -1, .builds_dir = -1 } };
	signal(SIGPIPE, SIG_IGN); /* a program need not read its input */
	local->launcher = member_start_private(settings, &local->control, err);
	if (local->launcher < 0)
		return -1;
	local->bundles_dir = open(settings->bundles_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (engine_open(&local->engine, settings, local->control, local->bundles_dir, err) < 0)
		return -1;
	local->caller = (struct caller){
		.engine = &local->engine, .key = "local", .settings = settings, .cancel_fd = -1
	};
	local->caller.ticket = ticket_open(local->engine.admission, local->caller.key,
					   settings->concurrency, TICKET_NOT_QUEUED, err);
	return local->caller.ticket ? 0 : -1;
}

void local_keep_builds(struct local_engine *local)
{
	auto_close int data =
		open(local->engine.settings->data_dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
	mkdirat(data, "builds", 0700);
	auto_close int folder =
		openat(data, "builds", O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	/* The data folder may be another user's, who must not choose what root writes to. */
	struct stat status;
	if (fstat(folder, &status) == 0 && status.st_uid == geteuid() && !(status.st_mode & 077))
		local->engine.builds_dir = take_fd(&folder);
}

void local_close(struct local_engine *local)
{
	ticket_close(local->engine.admission, local->caller.ticket);
	engine_close(&local->engine);
	close_fd(&local->bundles_dir);
	close_fd(&local->control);
	if (local->launcher > 0)
		waitpid(local->launcher, NULL, 0);
}
