/* squashbox problem import */
#include <inttypes.h>

#include "cli/build/installed.h"
#include "cli/local/delegate.h"
#include "cli/local/engine.h"
#include "cli/local/package.h"
#include "cli/problems/problems.h"
#include "cli/terminal/fields.h"
#include "engine/problems/import/importer.h"
#include "engine/problems/stored/sharing.h"
#include "engine/problems/stored/storing.h"
#include "lib/scope.h"

/* The folder's or the archive's, without `.zip` and the like, or Polygon's `$linux`. */
static const char *name_after(struct cli *cli, const char *path)
{
	auto_free char *real = path[strspn(path, "./")] ? strdup(path) : realpath(path, NULL);
	for (size_t size = real ? strlen(real) : 0; size > 1 && real[size - 1] == '/';)
		real[--size] = '\0';
	char *name = arena_printf(&cli->arena, "%s", real ? basename(real) : "");
	const char *const *ending = NAMES(".gz", ".xz", ".bz2", ".zst", ".tar", ".tgz", ".zip",
					  ".kpp", "$linux", "$windows");
	for (; name && *ending; ending++)
		if (name_ends_with(name, *ending))
			name[strlen(name) - strlen(*ending)] = '\0';
	return name ? name : "";
}

static int report(const struct problem_call *call, const struct storing *storing, struct error *err)
{
	struct problem_file file = storing_result(storing);
	const struct problem_id *id = &storing->file.id;
	auto_json json_object *view = NULL;
	if (problem_view_file(&call->viewer, id, &file, &view, err) < 0)
		return -1;
	if (call->as_json)
		return cli_print_json(view, err);
	problem_print_warnings(view);
	int64_t count = json_object_get_int64(json_at(view, "tests"));
	printf("Stored %s for the key %s: revision %" PRId64 ", %" PRId64 " test%s\n", id->name,
	       id->owner.name, file.header.revision, count, count == 1 ? "" : "s");
	return 0;
}

static int build(struct problem_call *call, struct storing *storing, int source, struct error *err)
{
	auto_catalog struct catalog *catalog = installed_catalog(call->cli, err);
	if (!catalog)
		return -1;
	call->options.import.catalog = catalog;
	auto_local struct local_engine local;
	if (local_open(&local, call->cli, err) < 0)
		return -1;
	local.caller.settings = storing->settings;
	return storing_import(storing, &local.caller, source, &call->options, err);
}

/* A server that starts later gives a new folder to its workers. */
static int make_folder(struct problem_call *call, struct error *err)
{
	const char *path = call->cli->settings.problems_dir;
	if (call->viewer.dir >= 0)
		return 0;
	if (make_directories(path, 0700, err) < 0)
		return -1;
	call->viewer.dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return call->viewer.dir < 0 ? fail_errno(err, "open %s", path) : 0;
}

int problem_import(struct problem_call *call, struct error *err)
{
	const char *path = call->words.items[call->words.count - 1];
	const char *name =
		call->words.count > 1 ? call->words.items[0] : name_after(call->cli, path);
	const struct key *key = problem_call_key(call, err);
	auto_close int source = key ? package_source_open(path, err) : -1;
	auto_json json_object *sharing = NULL;
	auto_storing struct storing storing = { 0 };
	if (source < 0 ||
	    (call->shared_with &&
	     sharing_parse(call->viewer.keys, call->shared_with, &sharing, err) < 0) ||
	    delegate_cgroup(call->cli, err) < 0 || make_folder(call, err) < 0 ||
	    storing_begin(&storing, call->viewer.dir, key, name, err) < 0 ||
	    build(call, &storing, source, err) < 0 || storing_commit(&storing, sharing, err) < 0)
		return -1;
	return report(call, &storing, err);
}
