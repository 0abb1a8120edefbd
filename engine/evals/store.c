#include "engine/evals/store.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "lib/files.h"
#include "lib/scope.h"

bool stored_name_is_valid(const char *name)
{
	for (const char *letter = name; *letter; letter++)
		if (!isalnum((unsigned char)*letter) && (letter == name || !strchr("_-.", *letter)))
			return false;
	return *name && strlen(name) <= DATASET_NAME_MAX;
}

const char *stored_path(const struct settings *settings, const char *name, struct arena *arena)
{
	return arena_printf(arena, "%s/%s" STORE_SUFFIX, settings->datasets_dir, name);
}

int stored_open_folder(const struct settings *settings, int *folder, struct error *err)
{
	*folder = open(settings->datasets_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return *folder < 0 && errno != ENOENT ? fail_errno(err, "open %s", settings->datasets_dir)
					      : 0;
}

static int is_store(const struct dirent *entry)
{
	const char *suffix = strrchr(entry->d_name, '.');
	return *entry->d_name != '.' && suffix && strcmp(suffix, STORE_SUFFIX) == 0;
}

int stored_list(int folder, struct arena *arena, struct strings *names, struct error *err)
{
	auto_free struct dirent **entries = NULL;
	*names = (struct strings){ 0 };
	if (folder < 0)
		return 0;
	int count = scandirat(folder, ".", &entries, is_store, alphasort);
	if (count < 0)
		return errno == ENOENT ? 0 : fail_errno(err, "list the datasets");
	names->items = arena_array(arena, (size_t)count, sizeof(char *));
	for (int i = 0; i < count; i++) {
		*strrchr(entries[i]->d_name, '.') = '\0';
		const char *name = arena_printf(arena, "%s", entries[i]->d_name);
		if (names->items && name)
			names->items[names->count++] = name;
		free(entries[i]);
	}
	return names->count == (size_t)count ? 0 : fail_memory(err);
}

int stored_open(struct row_store *store, int folder, struct index_cache *cache, const char *name,
		struct error *err)
{
	*store = STORE_EMPTY;
	if (folder < 0 || !stored_name_is_valid(name))
		return 0;
	char file_name[NAME_MAX + 1];
	snprintf(file_name, sizeof file_name, "%s" STORE_SUFFIX, name);
	store->file = openat(folder, file_name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (store->file < 0 && errno != ENOENT)
		return fail_errno(err, "open the dataset %s", name);
	if (store->file < 0) {
		if (cache)
			index_cache_forget(cache, name);
		return 0;
	}
	store->index = cache ? index_cache_take(cache, name, store->file, err)
			     : store_index_read(store->file, err);
	return store->index ? 0 : fail_context(err, "the dataset %s", name);
}

void stored_close(struct row_store *store)
{
	close_fd(&store->file);
	store_index_release(store->index);
	*store = STORE_EMPTY;
}

json_object *stored_read(const struct row_store *store, const struct store_entry *entry,
			 struct error *err)
{
	auto_buffer struct buffer text = { 0 };
	json_object *row = NULL;
	char *room = buffer_reserve(&text, (size_t)entry->size);
	if (room && read_all_at(store->file, room, (size_t)entry->size, entry->offset) == 0)
		buffer_commit(&text, (size_t)entry->size);
	if (json_parse(&text, STORE_MAX_ROW_VALUES, STORE_MAX_ROW_DEPTH, &row, err) == 0 &&
	    json_object_is_type(row, json_type_object))
		return row;
	json_object_put(row);
	error_set(err, ERROR_SYSTEM, "the row %.80s cannot be read; import the dataset again",
		  entry->id);
	return NULL;
}
