/* squashbox info */
#include <getopt.h>
#include <inttypes.h>

#include "cli/local.h"
#include "lib/scope.h"
#include "lib/units.h"

static json_object *describe(struct cli *cli, const struct catalog *catalog,
			     const struct language *language)
{
	const struct bundle *bundle = catalog->bundles;
	while (&bundle->manifest != language->manifest)
		bundle = bundle->next;
	struct stat status = { 0 };
	fstat(bundle->manifest.image, &status);
	json_object *info = json_object_new_object();
	json_add_text(info, "language", language->id);
	json_add_text(info, "version", language->version);
	json_add_texts(info, "aliases", language->aliases);
	json_add_text(info, "bundle", bundle->manifest.bundle);
	json_add_text(info, "description", bundle->manifest.description);
	json_add_text(
		info, "image",
		arena_printf(&cli->arena, "%s/%s", cli->settings.bundles_dir, bundle->file_name));
	json_add_int(info, "size", status.st_size);
	for (int kind = 0; kind < STAGE_KIND_COUNT; kind++)
		if (language->commands[kind].count)
			json_add_texts(info, stage_names[kind], language->commands[kind]);
	return info;
}

static void print_fields(json_object *info)
{
	json_object_object_foreach (info, field, value) {
		printf("%-12s", field);
		if (json_object_is_type(value, json_type_array))
			for (size_t i = 0; i < json_object_array_length(value); i++)
				printf(" %s",
				       json_object_get_string(json_object_array_get_idx(value, i)));
		else if (json_object_is_type(value, json_type_int))
			printf(" %" PRId64 " MiB", (json_object_get_int64(value) + MIB - 1) / MIB);
		else
			printf(" %s", json_object_get_string(value));
		putchar('\n');
	}
}

static int run_info(struct cli *cli, int argc, char **argv, struct error *err)
{
	static const struct option options[] = { { "json", no_argument, NULL, 'j' },
						 { "help", no_argument, NULL, 'h' },
						 { 0 } };
	bool as_json = false;
	for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
		if (option != 'j')
			return option == 'h' ? cli_help(argv[0])
					     : cli_bad_option(option, argv, err);
		as_json = true;
	}
	if (optind != argc - 1)
		return fail_invalid(err, "info takes one language; see `squashbox info --help`");
	auto_catalog struct catalog *catalog = local_catalog(cli, err);
	const struct language *language =
		catalog ? local_find(cli, catalog, argv[optind], err) : NULL;
	if (!language)
		return -1;
	auto_json json_object *info = describe(cli, catalog, language);
	if (!info)
		return fail_memory(err);
	if (as_json)
		puts(json_serialise(info).data);
	else
		print_fields(info);
	return 0;
}

const struct command command_info = {
	"info",
	"LANG[@VERSION] [--json]",
	"describe an installed language",
	run_info,
};
