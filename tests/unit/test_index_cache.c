/* Finding rows in an imported dataset, and the cache of indexes. */
#include "tests/unit/check.h"

#include <inttypes.h>

#include "engine/evals/store.h"
#include "lib/scope.h"

#define auto_store __attribute__((cleanup(stored_close)))

static char folder_path[] = "/tmp/squashbox-datasets-XXXXXX";
static int folder;

/* Overwrites in place, so that the inode stays. Every entry is of one row, "{}". */
static void write_dataset(const char *name, const char *index)
{
	auto_close int file = openat(folder, name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	assert_true(dprintf(file, STORE_HEADER_FORMAT "{}\n%s", "MBPPDataset", INT64_C(92), index) >
		    0);
}

static struct row_store open_store(struct index_cache *cache, const char *name)
{
	struct row_store store;
	struct error err;
	assert_int_equal(stored_open(&store, folder, cache, name, &err), 0);
	return store;
}

TEST(an_index_in_any_order_is_searched_by_id_and_then_by_alias)
{
	write_dataset("a.rows", "z\t2\t89 2\n10\tx\t89 2\n2\tx\t89 2\nz\t\t89 2\n-1\t-1\t89 2\n");
	auto_store struct row_store store = open_store(NULL, "a");
	const char *ids[] = { "z", "10", "2", "x", "-1" }, *absent[] = { "", "1", "zz" };
	const size_t places[] = { 0, 1, 2, 1, 4 };
	for (size_t i = 0; i < COUNT_OF(ids); i++)
		assert_ptr_equal(store_index_find(store.index, ids[i]),
				 &store.index->entries[places[i]]);
	for (size_t i = 0; i < COUNT_OF(absent); i++)
		assert_null(store_index_find(store.index, absent[i]));
}

TEST(an_index_is_shared_until_its_file_changes)
{
	struct index_cache cache = { 0 };
	write_dataset("a.rows", "1\t\t89 2\n");
	usleep(1100000); /* see file_changed */
	auto_store struct row_store first = open_store(&cache, "a"),
				    second = open_store(&cache, "a");
	assert_ptr_equal(first.index, second.index);
	const char *indexes[] = { "2\t\t89 2\n", "3\t\t89 2\n" };
	for (size_t i = 0; i < COUNT_OF(indexes); i++) {
		write_dataset("a.rows", indexes[i]);
		auto_store struct row_store changed = open_store(&cache, "a");
		assert_int_equal(*changed.index->entries[0].id, *indexes[i]);
	}
	assert_int_equal(unlinkat(folder, "a.rows", 0), 0);
	assert_null(open_store(&cache, "a").index);
	assert_int_equal(cache.count, 0);
	assert_non_null(store_index_find(first.index, "1"));
}

TEST(the_least_recently_used_index_is_evicted)
{
	struct index_cache cache = { 0 };
	struct error err;
	write_dataset("a.rows", "1\t\t89 2\n");
	auto_close int file = openat(folder, "a.rows", O_RDONLY | O_CLOEXEC);
	for (int i = 1; i <= INDEX_CACHE_SLOTS + 1; i++) {
		char name[16];
		snprintf(name, sizeof name, "%d", i);
		store_index_release(index_cache_take(&cache, name, file, &err));
		store_index_release(index_cache_take(&cache, "1", file, &err));
	}
	assert_int_equal(cache.count, INDEX_CACHE_SLOTS);
	assert_string_equal(cache.slots[0].name, "1");
	assert_string_equal(cache.slots[INDEX_CACHE_SLOTS - 1].name, "3");
	cache.slots[1].index->memory_bytes = INDEX_CACHE_BYTES;
	store_index_release(index_cache_take(&cache, "new", file, &err));
	assert_int_equal(cache.count, 2);
	index_cache_forget(&cache, "new");
	index_cache_forget(&cache, "1");
}

static int make_folder([[maybe_unused]] void **state)
{
	folder = mkdtemp(folder_path) ? open(folder_path, O_RDONLY | O_CLOEXEC) : -1;
	return folder < 0;
}

static int remove_folder([[maybe_unused]] void **state)
{
	unlinkat(folder, "a.rows", 0);
	return rmdir(folder_path);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_index_in_any_order_is_searched_by_id_and_then_by_alias),
		cmocka_unit_test(an_index_is_shared_until_its_file_changes),
		cmocka_unit_test(the_least_recently_used_index_is_evicted),
	};
	return cmocka_run_group_tests(tests, make_folder, remove_folder);
}
