#include "cli/local/package.h"

#include <limits.h>

#include "lib/files.h"
#include "lib/scope.h"

int package_option_read(const struct option *row, const char *value,
			struct problem_options *options, struct error *err)
{
	if (strcmp(row->name, "follow-links") == 0) {
		options->follows_links = true;
		return 0;
	}
	char name[32];
	snprintf(name, sizeof name, "%s", row->name);
	for (char *dash; (dash = strchr(name, '-'));)
		*dash = '_';
	struct error cause;
	return problem_option_set(options, name, row->has_arg ? value : "true", &cause) < 0
		       ? fail_invalid(err, "--%s %s", row->name, cause.text)
		       : 0;
}

int package_source_open(const char *path, struct error *err)
{
	auto_close int source = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat status;
	if (source < 0 || fstat(source, &status) < 0)
		return fail_errno(err, "open %s", path);
	if (!S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode))
		return fail_invalid(err, "%s is neither a folder nor a file", path);
	return take_fd(&source);
}

/* /tmp is often in memory, and a package may be large. */
static int open_scratch(struct error *err)
{
	const char *folder = getenv("TMPDIR");
	folder = folder && *folder ? folder : "/var/tmp";
	char path[PATH_MAX];
	snprintf(path, sizeof path, "%s/squashbox-XXXXXX", folder);
	int file = mkostemp(path, O_CLOEXEC);
	if (file < 0)
		return fail_errno(err, "create a file in %s", folder);
	unlink(path);
	return file;
}

int local_problem_draft(struct local_problem *problem, struct caller *caller, const char *path,
			const struct package_limits *limits, const struct problem_options *options,
			struct error *err)
{
	problem->builder = (struct builder){ .caller = caller,
					     .catalog = options->import.catalog,
					     .writer = &problem->writer };
	auto_close int source = package_source_open(path, err);
	auto_close int spool = source < 0 ? -1 : open_scratch(err);
	if (spool < 0)
		return -1;
	int status = problem_draft(caller, source, spool, limits, options, &problem->package,
				   &problem->json, err);
	return status < 0 && !problem->package ? fail_context(err, "%s", path) : status;
}

int local_problem_build(struct local_problem *problem, struct error *err)
{
	if ((problem->writer.fd = open_scratch(err)) < 0 ||
	    builder_run(&problem->builder, problem->json, problem->package, err) < 0)
		return -1;
	package_close(&problem->package);
	struct description_source source = builder_source(&problem->builder);
	return description_read(&problem->description, problem->json, &source, err);
}

void local_problem_free(struct local_problem *problem)
{
	description_free(&problem->description);
	package_close(&problem->package);
	json_object_put(problem->json);
	writer_free(&problem->writer);
	close_fd(&problem->writer.fd);
	*problem = LOCAL_PROBLEM_EMPTY;
}
