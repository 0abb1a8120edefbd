#include "cli/builder.h"

#include <string.h>

#include "cli/fingerprint.h"
#include "cli/local.h"
#include "cli/preload.h"
#include "cli/samples.h"
#include "cli/script.h"
#include "cli/workspace.h"
#include "lib/scope.h"
#include "lib/trailer.h"
#include "mounts/table.h"

struct draft {
	json_object *manifest, *samples;
	int image;
	int64_t image_size;
	struct buffer preload;
};

static void draft_free(struct draft *draft)
{
	json_object_put(draft->manifest);
	json_object_put(draft->samples);
	close_fd(&draft->image);
	buffer_free(&draft->preload);
}

/* The draft's manifest as it stands, with the image as its bundle. */
static int view_manifest(const struct draft *draft, struct manifest *manifest, struct error *err)
{
	if (manifest_parse(manifest, json_object_get(draft->manifest), err) < 0)
		return -1;
	manifest->image = fcntl(draft->image, F_DUPFD_CLOEXEC, 0);
	return manifest->image < 0 ? fail_errno(err, "open the image") : 0;
}

static int try_image(struct cli *cli, struct draft *draft, struct error *err)
{
	__attribute__((cleanup(local_close))) struct local_engine local;
	__attribute__((cleanup(manifest_free))) struct manifest manifest = { .image = -1 };
	if (local_open(&local, cli, err) < 0 || view_manifest(draft, &manifest, err) < 0 ||
	    samples_find_versions(&local.caller, &manifest, err) < 0 ||
	    samples_check(&local.caller, &manifest, draft->samples, err) < 0)
		return -1;
	/* The image is the only one that this launcher has mounted. */
	char slot[32], root[64];
	mounts_path(0, slot);
	snprintf(root, sizeof root, "/proc/%d/root%s", local.launcher, slot);
	return preload_list(root, &draft->preload, err);
}

static int write_trailer(const struct draft *draft, bool wants_gpu, bool is_final,
			 struct error *err)
{
	return trailer_write(draft->image, draft->image_size, json_serialise(draft->manifest),
			     buffer_bytes(&draft->preload), wants_gpu, is_final, err);
}

static int finish_image(struct cli *cli, const struct recipe *recipe, const char *path,
			struct draft *draft, struct error *err)
{
	draft->image = open(path, O_RDWR | O_CLOEXEC);
	draft->image_size = lseek(draft->image, 0, SEEK_END);
	if (draft->image_size < 0 || fchmod(draft->image, 0644) < 0)
		return fail_errno(err, "open the image");
	fprintf(stderr, "%s: Running the samples\n", recipe->manifest.bundle);
	if (write_trailer(draft, recipe->manifest.gpu, false, err) < 0 ||
	    try_image(cli, draft, err) < 0 ||
	    write_trailer(draft, recipe->manifest.gpu, true, err) < 0)
		return -1;
	return fsync(draft->image) < 0 ? fail_errno(err, "write the bundle") : 0;
}

static const char *target_path(struct cli *cli, const struct build_order *order)
{
	return arena_printf(&cli->arena, "%s/%s-%s" BUNDLE_SUFFIX, cli->settings.bundles_dir,
			    order->recipe->manifest.bundle, order->version);
}

bool builder_is_current(struct cli *cli, const struct build_order *order)
{
	__attribute__((cleanup(manifest_free))) struct manifest installed = { .image = -1 };
	const char *path = target_path(cli, order), *recorded = "";
	char fingerprint[FINGERPRINT_SIZE];
	struct error ignored;
	int image = path ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
	return image >= 0 && manifest_read_bundle(&installed, image, &ignored) == 0 &&
	       json_get_text(installed.json, FINGERPRINT_FIELD, &recorded, &ignored) > 0 &&
	       fingerprint_recipe(cli, order->recipe, order->extras, fingerprint, &ignored) == 0 &&
	       strcmp(recorded, fingerprint) == 0;
}

int builder_install(struct cli *cli, const struct build_order *order, struct error *err)
{
	const struct recipe *recipe = order->recipe;
	char fingerprint[FINGERPRINT_SIZE];
	if (fingerprint_recipe(cli, recipe, order->extras, fingerprint, err) < 0)
		return -1;
	__attribute__((cleanup(workspace_close))) struct workspace workspace;
	__attribute__((cleanup(draft_free))) struct draft draft = { .image = -1 };
	const char *bundles_dir = cli->settings.bundles_dir;
	if (workspace_open(&workspace, bundles_dir, err) < 0)
		return -1;
	const char *samples = arena_printf(&cli->arena, "%s/samples.json", recipe->dir);
	const char *image = arena_printf(&cli->arena, "%s/image", workspace.path);
	const char *target = target_path(cli, order);
	if (!samples || !image || !target ||
	    json_object_deep_copy(recipe->manifest.json, &draft.manifest, NULL) < 0)
		return fail_memory(err);
	json_add_text(draft.manifest, "version", order->version);
	json_add_text(draft.manifest, FINGERPRINT_FIELD, fingerprint);
	json_add_texts(draft.manifest, "with", order->extras);
	if (json_parse_file(samples, &draft.samples, err) < 0 ||
	    script_run(cli, recipe, order->version, workspace.path, order->extras, err) < 0 ||
	    finish_image(cli, recipe, image, &draft, err) < 0)
		return -1;
	if (rename(image, target) < 0)
		return fail_errno(err, "put %s in place", target);
	fprintf(stderr, "%s: Installed %s\n", recipe->manifest.bundle, target);
	return 0;
}
