#include "cli/script.h"

#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "cli/workspace.h"
#include "lib/files.h"
#include "lib/scope.h"

#define TAIL_LINES 25
#define STEP_MARK "::step "
#define ERROR_MARK "::error "

/* It is PID 1 of namespaces of its own, so all that the recipe starts or mounts ends with it. */
static _Noreturn void run_child(const char **argv, int output)
{
	signal(SIGPIPE, SIG_DFL);
	int input = open("/dev/null", O_RDONLY | O_CLOEXEC);
	if (dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0 &&
	    dup2(input, STDIN_FILENO) >= 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 &&
	    mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0 &&
	    mount("proc", "/proc", "proc", 0, NULL) == 0)
		execvp(argv[0], (char **)argv);
	dprintf(STDERR_FILENO, ERROR_MARK "the recipe does not start: %s\n", strerror(errno));
	_exit(EXIT_FAILURE);
}

struct transcript {
	char *tail[TAIL_LINES];
	size_t count;
	struct error reason;
};

static void follow(FILE *output, const char *label, struct transcript *transcript)
{
	for (;;) {
		char *line = NULL;
		size_t room = 0;
		if (getline(&line, &room, output) < 0) {
			free(line);
			return;
		}
		line[strcspn(line, "\n")] = '\0';
		if (strncmp(line, STEP_MARK, strlen(STEP_MARK)) == 0)
			fprintf(stderr, "%s: %s\n", label, line + strlen(STEP_MARK));
		if (strncmp(line, ERROR_MARK, strlen(ERROR_MARK)) == 0)
			error_set(&transcript->reason, ERROR_SYSTEM, 0, "%s",
				  line + strlen(ERROR_MARK));
		char **slot = &transcript->tail[transcript->count++ % TAIL_LINES];
		free(*slot);
		*slot = line;
	}
}

static int finish(pid_t child, struct transcript *transcript, struct error *err)
{
	int status = -1;
	waitpid(child, &status, 0);
	workspace_set_child(0);
	bool explained = transcript->reason.text[0];
	for (size_t i = 0; i < TAIL_LINES; i++) {
		char *line = transcript->tail[(transcript->count + i) % TAIL_LINES];
		if (line && status && !explained)
			fprintf(stderr, "  %s\n", line);
		free(line);
	}
	if (status == 0)
		return 0;
	return fail(err, "%s",
		    explained ? transcript->reason.text
			      : "the recipe failed; its last output is above");
}

int script_run(struct cli *cli, const struct recipe *recipe, const char *version,
	       const char *workspace, struct strings extras, struct error *err)
{
	const char *start[] = { "bash",
				arena_printf(&cli->arena, "%s/languages/build.sh", cli->share_dir),
				recipe->dir, version, workspace };
	const char **argv =
		arena_array(&cli->arena, COUNT_OF(start) + extras.count + 1, sizeof *argv);
	if (!argv || !start[1])
		return fail_memory(err);
	memcpy(argv, start, sizeof start);
	for (size_t i = 0; i < extras.count; i++)
		argv[COUNT_OF(start) + i] = extras.items[i];

	int ends[2];
	if (pipe2(ends, O_CLOEXEC) < 0)
		return fail_errno(err, "create a pipe");
	auto_file FILE *output = fdopen(ends[0], "r");
	auto_close int writing = ends[1];
	pid_t child =
		output ? (pid_t)syscall(SYS_clone, CLONE_NEWPID | CLONE_NEWNS | SIGCHLD, 0, 0, 0, 0)
		       : -1;
	if (child < 0)
		return fail_errno(err, "start the recipe");
	if (child == 0)
		run_child(argv, writing);
	workspace_set_child(child);
	close_fd(&writing);
	struct transcript transcript = { .count = 0 };
	follow(output, recipe->manifest.bundle, &transcript);
	return finish(child, &transcript, err);
}
