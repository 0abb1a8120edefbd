/* A bundle's trailer and manifest. An input that starts with a brace is a manifest, which gets a
 * bundle around it. Any other is a whole bundle. */
#include "tests/fuzz/fuzz.h"

#include "engine/job.h"
#include "engine/stage/command.h"
#include "engine/stage/start.h"
#include "engine/stage/warm.h"
#include "lib/files.h"
#include "lib/trailer.h"
#include "lib/units.h"

static void check_trailer(int bundle, int64_t size)
{
	struct trailer trailer;
	struct error err;
	if (trailer_read(bundle, &trailer, &err) < 0) {
		require(*err.text && trailer_verify(bundle, &err) < 0);
		return;
	}
	require(trailer.manifest_offset > 0 && trailer.manifest_size >= 0);
	require(trailer.preload_offset == trailer.manifest_offset + trailer.manifest_size);
	require(trailer.preload_size >= 0 && trailer.preload_offset + trailer.preload_size < size);
	require(trailer_verify(bundle, &err) == 0 || strstr(err.text, "digest"));
}

/* The entry's name is the manifest's, or ends with its extension. A box must be able to read it. */
static void check_entry(const struct language *language, const char *name)
{
	struct job_file file = { .name = name };
	struct program program = { .language = language, .files = { &file, 1 } };
	auto_arena struct arena arena = { 0 };
	auto_file_set struct file_set set = FILE_SET_EMPTY;
	struct error err;
	size_t culprit;
	if (program_name_files(&program, &arena, &culprit, &err) < 0 ||
	    file_set_pack(program.files, &set, &err) < 0)
		require_refusal(&err);
	else
		require(archive_next(set.archive, &(struct archive_entry){ 0 }, &err) == 1);
}

/* Whatever the manifest reader accepts, the engine must be able to make a stage of. */
static void check_stage(const struct settings *settings, const struct language *language,
			enum stage_kind kind)
{
	struct job_file file = { language->default_file, text_bytes("import numpy"),
				 .executable = false };
	struct program program = job_default(settings, language).program;
	program.files = (struct job_files){ &file, 1 };
	struct error err;
	struct stage stage = { .program = &program, .kind = kind, .live = true };
	require(stage_memory_bytes(&stage) > 0 && warm_profile(settings, &stage) >= 0);
	auto_close int command = command_pack(&stage, &err);
	require(command >= 0);
}

static void check_languages(struct bundle *bundle)
{
	struct settings settings;
	settings_defaults(&settings);
	struct catalog catalog = { .bundles = bundle };
	struct error err;
	fuzz_accepted++;
	require(bundle->manifest.languages);
	require(!strpbrk(bundle->manifest.bundle, "/.") && !strchr(bundle->manifest.version, '/'));
	for (const struct language *each = bundle->manifest.languages, *found; each;
	     each = each->next) {
		require(*each->id && each->commands[STAGE_RUN].count && each->extensions.count);
		enum lookup outcome = catalog_find(&catalog, &settings, each->dialect, each->id,
						   "latest", &found, &err);
		require(outcome == LOOKUP_FOUND && found->priority >= each->priority);
		if (manifest_check_file_names(&bundle->manifest, &err) == 0) {
			check_entry(each, NULL);
			check_entry(each, "entry");
		}
		check_stage(&settings, each,
			    language_is_compiled(each) ? STAGE_COMPILE : STAGE_RUN);
	}
}

void fuzz_manifest(struct bytes input)
{
	bool is_bare = input.size && *input.data == '{';
	int file = is_bare ? fuzz_bundle(input) : fuzz_file(input);
	check_trailer(file, lseek(file, 0, SEEK_END));
	struct bundle bundle = { .next = NULL };
	struct error err;
	if (manifest_read_bundle(&bundle.manifest, file, &err) == 0)
		check_languages(&bundle);
	else
		require(*err.text);
	manifest_free(&bundle.manifest);
}
