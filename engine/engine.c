#include "engine/engine.h"

#include "lib/log.h"
#include "lib/message.h"
#include "lib/scope.h"

static int ask_launcher(const struct engine *engine, enum request_type type, int image,
			struct pool_status *status, struct error *err)
{
	auto_close int channel = -1, theirs = -1;
	if (message_pair(&channel, &theirs) < 0 ||
	    message_send(engine->control, &(struct request){ .type = type }, sizeof(struct request),
			 &(struct message_fds){ { theirs, image }, image < 0 ? 1 : 2 }, 0) < 0)
		return fail_errno(err, "write to the launcher");
	close_fd(&theirs);
	if (message_receive(channel, status, sizeof *status, NULL, 0) < 0)
		return fail_errno(err, "read from the launcher");
	return 0;
}

int engine_pool_status(const struct engine *engine, struct pool_status *status, struct error *err)
{
	return ask_launcher(engine, REQUEST_STATUS, -1, status, err);
}

int engine_retire(const struct engine *engine, const struct manifest *bundle, struct error *err)
{
	struct pool_status status;
	return ask_launcher(engine, REQUEST_RETIRE, bundle->image, &status, err);
}

/* A bundle that was replaced or uninstalled would keep its disk space while it is mounted. */
static void retire_removed(const struct engine *engine, const struct catalog *catalog)
{
	for (const struct bundle *bundle = catalog->bundles; bundle; bundle = bundle->next) {
		struct stat opened, named;
		struct error err;
		bool same = fstat(bundle->manifest.image, &opened) == 0 &&
			    fstatat(engine->catalog.dir, bundle->file_name, &named, 0) == 0 &&
			    opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
		if (!same && engine_retire(engine, &bundle->manifest, &err) < 0)
			log_message("error", "bundle", err.text);
	}
}

static void *load_catalog(void *engine, const void *old, struct error *err)
{
	if (old)
		retire_removed(engine, old);
	return catalog_read(((struct engine *)engine)->catalog.dir, err);
}

/* A job that held on to it may have mounted a removed bundle again. */
static void destroy_catalog(void *engine, void *catalog)
{
	retire_removed(engine, catalog);
	catalog_free(catalog);
}

int engine_open(struct engine *engine, const struct settings *settings, int control,
		int bundles_dir, struct error *err)
{
	*engine = (struct engine){
		.settings = settings,
		.control = control,
		.shared_dir = -1,
		.builds_dir = -1,
		.sessions_lock = PTHREAD_MUTEX_INITIALIZER,
		.catalog = { .dir = bundles_dir,
			     .path = ".",
			     .context = engine,
			     .load = load_catalog,
			     .destroy = destroy_catalog },
	};
	struct message_fds fds;
	if (message_receive(control, &engine->host, sizeof engine->host, &fds, 0) < 0 || !fds.count)
		return fail_errno(err, "read the launcher's greeting");
	engine->shared_dir = fds.fd[0];
	engine->admission =
		admission_open(engine->shared_dir, settings, engine->host.memory_bytes, err);
	engine->metrics = engine->admission ? metrics_open(engine->shared_dir, err) : NULL;
	engine->meter = engine->metrics ? meter_open(engine->shared_dir, err) : NULL;
	return engine->meter ? 0 : -1;
}

void engine_close(struct engine *engine)
{
	reloading_close(&engine->catalog);
	admission_close(engine->admission);
	engine->admission = NULL;
	metrics_close(engine->metrics);
	engine->metrics = NULL;
	meter_close(engine->meter);
	engine->meter = NULL;
	close_fd(&engine->shared_dir);
	close_fd(&engine->builds_dir);
}
