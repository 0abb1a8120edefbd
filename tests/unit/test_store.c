/* The store's migrations and transactions, the meter and quotas. */
#include "tests/unit/check.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "engine/quota.h"
#include "engine/store/schema.h"
#include "engine/store/store.h"
#include "engine/store/usage.h"
#include "lib/files.h"
#include "lib/thread.h"
#include "lib/units.h"

#define WRITERS 8
#define WRITES 50
/* 2028 is a leap year. */
#define JANUARY_1 21184
#define FEBRUARY_1 (JANUARY_1 + 31)

static char path[32];
static int folder;
static struct error err;

static int make_folder([[maybe_unused]] void **state)
{
	snprintf(path, sizeof path, "/tmp/store-XXXXXX");
	folder = mkdtemp(path) ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
	return folder < 0;
}

static int remove_folder([[maybe_unused]] void **state)
{
	auto_dir DIR *listing = open_listing(folder, ".");
	for (struct dirent *entry; listing && (entry = readdir(listing));)
		unlinkat(folder, entry->d_name, 0);
	close_fd(&folder);
	return rmdir(path);
}

static int64_t number_from(struct sql *sql, const char *query)
{
	int64_t number = -1;
	assert_int_equal(sql_get(sql, &number, &err, query), 1);
	return number;
}

TEST(a_migration_keeps_the_rows_or_changes_nothing)
{
	static const char note[] = "ALTER TABLE usage ADD COLUMN note DEFAULT 7";
	const struct bytes *steps[] = { store_schema.steps[0], &BYTES(note),
					&BYTES("NO SUCH STEP") };
	struct schema first = { steps, 1 }, second = { steps, 2 }, broken = { steps, 3 };
	struct sql sql;
	assert_int_equal(sql_open(&sql, folder, STORE_FILE,
				  SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, &err),
			 0);
	assert_int_equal(schema_migrate(&sql, &first, &err), 0);
	assert_int_equal(sql_run(&sql, &err, "INSERT INTO usage VALUES ('a', 1, 2, 3)"), 1);

	assert_int_equal(schema_migrate(&sql, &broken, &err), -1);
	assert_mentions(err.text, "bring the file to version 3");
	assert_int_equal(schema_is_current(&sql, &first, &err), 1);
	assert_int_equal(number_from(&sql, "SELECT count(*) FROM pragma_table_info('usage')"), 4);

	assert_int_equal(schema_is_current(&sql, &second, &err), 0);
	assert_int_equal(schema_migrate(&sql, &second, &err), 0);
	assert_int_equal(schema_migrate(&sql, &second, &err), 0);
	assert_int_equal(number_from(&sql, "SELECT cpu_us * note FROM usage"), 21);
	assert_int_equal(number_from(&sql, "PRAGMA user_version"), 2);

	assert_int_equal(schema_migrate(&sql, &first, &err), -1);
	assert_mentions(err.text, "needs a newer Squashbox");
	sql_close(&sql);
}

/* Of every three, one is kept, one is refused, and one meets a fault. */
static int insert_day(struct sql *sql, void *context, struct error *failure)
{
	int64_t day = *(int64_t *)context;
	if (sql_run(sql, failure, "INSERT INTO usage VALUES ('a', ?, 1, 1)", SQL_INT(day)) < 0)
		return -1;
	if (day % 3 == 1)
		return fail_invalid(failure, "refused");
	return day % 3 == 2 ? sql_script(sql, "NO SUCH STATEMENT", failure) : 5;
}

struct writer {
	pthread_t thread;
	struct store *store;
	int64_t first_day;
	bool was_right;
};

static void *write_days(void *argument)
{
	struct writer *writer = argument;
	struct error own;
	for (int64_t day = writer->first_day; day < writer->first_day + WRITES; day++) {
		int status = store_write(writer->store, WRITE_LAZY, insert_day, &day, &own);
		writer->was_right &=
			day % 3 == 0 ? status == 5
				     : status < 0 && own.kind == (day % 3 == 1 ? ERROR_INVALID
									       : ERROR_SYSTEM);
	}
	return NULL;
}

static int check_days(struct sql *sql, [[maybe_unused]] void *context,
		      [[maybe_unused]] struct error *failure)
{
	assert_int_equal(number_from(sql, "SELECT count(*) FROM usage"),
			 (WRITERS * WRITES + 2) / 3);
	assert_int_equal(number_from(sql, "SELECT max(day % 3) FROM usage"), 0);
	return 0;
}

TEST(writes_that_share_a_commit_fail_alone)
{
	struct store *store = store_open(folder, &err);
	struct writer writers[WRITERS];
	for (int64_t i = 0; i < WRITERS; i++) {
		writers[i] = (struct writer){ .store = store,
					      .first_day = i * WRITES,
					      .was_right = true };
		assert_int_equal(thread_start(&writers[i].thread, write_days, &writers[i]), 0);
	}
	for (size_t i = 0; i < WRITERS; i++)
		pthread_join(writers[i].thread, NULL);
	for (size_t i = 0; i < WRITERS; i++)
		assert_true(writers[i].was_right);
	assert_int_equal(store_read(store, check_days, NULL, &err), 0);
	store_close(store);
}

struct reader {
	pthread_t thread;
	struct store *store;
	atomic_int *begun;
	atomic_bool *stops;
};

/* Ends only once the other has begun again, so that some read is always open. */
static int read_in_relay(struct sql *sql, void *context, struct error *failure)
{
	const struct reader *reader = context;
	int status = sql_get(sql, &(int64_t){ 0 }, failure, "SELECT count(*) FROM usage");
	for (int own = ++*reader->begun; *reader->begun == own && !*reader->stops;)
		usleep(1000);
	usleep(5000);
	return status;
}

static void *keep_reading(void *argument)
{
	struct reader *reader = argument;
	struct error own;
	while (!*reader->stops && store_read(reader->store, read_in_relay, reader, &own) >= 0)
		continue;
	return NULL;
}

static int write_a_mib(struct sql *sql, [[maybe_unused]] void *context, struct error *failure)
{
	return sql_run(sql, failure, "REPLACE INTO results VALUES (1, randomblob(1 << 20))");
}

TEST(the_journal_stays_short_under_constant_reads)
{
	struct store *store = store_open(folder, &err);
	atomic_int begun = 0;
	atomic_bool stops = false;
	struct reader readers[2];
	assert_int_equal(store_write(store, WRITE_LAZY, write_a_mib, NULL, &err), 1);
	for (size_t i = 0; i < COUNT_OF(readers); i++) {
		readers[i] = (struct reader){ .store = store, .begun = &begun, .stops = &stops };
		assert_int_equal(thread_start(&readers[i].thread, keep_reading, &readers[i]), 0);
	}
	int64_t longest = 0;
	for (int i = 0; i < 100; i++) {
		struct stat journal;
		assert_int_equal(store_write(store, WRITE_LAZY, write_a_mib, NULL, &err), 1);
		assert_int_equal(fstatat(folder, STORE_FILE "-wal", &journal, 0), 0);
		longest = greatest(longest, journal.st_size);
	}
	stops = true;
	for (size_t i = 0; i < COUNT_OF(readers); i++)
		pthread_join(readers[i].thread, NULL);
	store_close(store);
	assert_in_range(longest, MIB, 70 * MIB);
}

static struct meter *new_meter(void)
{
	unlinkat(folder, "meter", 0);
	struct meter *meter = meter_open(folder, &err);
	assert_non_null(meter);
	return meter;
}

static struct day_usage total_of(struct store *store, struct meter *meter, const char *name)
{
	struct key key = { .name = name, .id = "" };
	struct usage_report report;
	assert_int_equal(usage_read(store, meter, &key, &report, &err), 0);
	buffer_free(&report.days);
	return report.total;
}

/* A pool may count before it has loaded, and a worker may die between a save and its mark. */
TEST(usage_is_neither_lost_nor_doubled)
{
	static const char *const names[] = { "a", "b", "c" };
	int64_t jobs[COUNT_OF(names)] = { 0 }, today = meter_today();
	struct store *store = store_open(folder, &err);
	struct meter *meter = new_meter();
	uint64_t seed = 1;
	for (int step = 0; step < 2000; step++) {
		size_t key = chance(&seed, COUNT_OF(names)), action = chance(&seed, 20);
		meter_add(meter, names[key],
			  (struct day_usage){ today - (int64_t)chance(&seed, 3), 1, 10 });
		jobs[key]++;
		if (action < 3)
			assert_int_equal(usage_save(store, meter, &err), 0);
		if (action == 0) {
			assert_int_equal(total_of(store, NULL, names[key]).jobs, jobs[key]);
			meter_close(meter);
			meter = new_meter();
		} else if (action == 3) {
			auto_buffer struct buffer lost = { 0 };
			meter_list_unsaved(meter, &lost);
		} else if (action == 4) {
			assert_int_equal(total_of(store, meter, names[key]).cpu_us, 10 * jobs[key]);
		}
	}
	meter_close(meter);
	store_close(store);
}

TEST(a_quota_follows_the_calendar)
{
	const struct day_usage days[] = { { FEBRUARY_1 - 1, 1, 90 * US_PER_S },
					  { FEBRUARY_1, 1, 60 * US_PER_S },
					  { FEBRUARY_1 + 28, 1, 30 * US_PER_S } };
	const struct {
		int64_t daily, monthly, today;
		const char *period;
		int64_t left_s;
		const char *renewal;
	} cases[] = {
		{ 50, 0, FEBRUARY_1, "day", 0, "2028-02-02" },
		{ 50, 0, FEBRUARY_1 + 1, "day", 50, "2028-02-03" },
		{ 0, 100, FEBRUARY_1 - 1, "month", 10, "2028-02-01" },
		{ 0, 100, FEBRUARY_1 + 28, "month", 10, "2028-03-01" },
		{ 0, 100, FEBRUARY_1 + 29, "month", 100, "2028-04-01" },
		{ 0, 100, JANUARY_1 - 1, "month", 100, "2028-01-01" },
		{ 35, 100, FEBRUARY_1 + 28, "day", 5, "2028-03-01" },
		{ 50, 50, FEBRUARY_1, "month", 0, "2028-03-01" },
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct settings settings = { .daily_cpu_seconds = cases[i].daily,
					     .monthly_cpu_seconds = cases[i].monthly };
		struct quota quota = quota_find(&settings, days, COUNT_OF(days), cases[i].today);
		char text[QUOTA_TIME_SIZE];
		assert_string_equal(quota.period, cases[i].period);
		assert_int_equal(quota.left_us, cases[i].left_s * US_PER_S);
		assert_mentions(quota_time(quota.renewal_day, text), cases[i].renewal);
	}
	assert_null(quota_find(&(struct settings){ 0 }, days, COUNT_OF(days), FEBRUARY_1).period);
}

#define IN_A_FOLDER(name) cmocka_unit_test_setup_teardown(name, make_folder, remove_folder)

int main(void)
{
	const struct CMUnitTest tests[] = {
		IN_A_FOLDER(a_migration_keeps_the_rows_or_changes_nothing),
		IN_A_FOLDER(writes_that_share_a_commit_fail_alone),
		IN_A_FOLDER(the_journal_stays_short_under_constant_reads),
		IN_A_FOLDER(usage_is_neither_lost_nor_doubled),
		cmocka_unit_test(a_quota_follows_the_calendar),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
