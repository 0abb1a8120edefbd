/* An engine inside the command, with a launcher of its own, for running jobs without a server. */
#pragma once

#include <sys/types.h>

#include "cli/cli.h"
#include "engine/engine.h"

struct local_engine {
	pid_t launcher;
	int control, bundles_dir;
	struct engine engine;
	struct caller caller; /* for the thread that opened it */
};

/* Call delegate_cgroup first. `local` must not move. Call local_close even if this fails. */
[[nodiscard]] int local_open(struct local_engine *local, const struct cli *cli, struct error *err);
void local_close(struct local_engine *local);
#define auto_local __attribute__((cleanup(local_close)))

/* The installed bundles; none if the folder does not exist. Returns NULL on failure. */
struct catalog *local_catalog(const struct cli *cli, struct error *err);
/* Finds LANG or LANG@VERSION among them. Returns NULL on failure. */
const struct language *local_find(struct cli *cli, const struct catalog *catalog,
				  const char *wanted, struct error *err);
/* Finds the language of a source file, by its extension. Returns NULL on failure. */
const struct language *local_find_by_extension(struct cli *cli, const struct catalog *catalog,
					       const char *file_name, struct error *err);

static inline void free_catalog(struct catalog **catalog)
{
	catalog_free(*catalog);
}
#define auto_catalog __attribute__((cleanup(free_catalog)))
