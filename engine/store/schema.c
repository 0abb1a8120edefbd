#include "engine/store/schema.h"

#include <inttypes.h>
#include <stdio.h>

#include "lib/scope.h"

#define APPLICATION_ID 0x53514258 /* "SQBX" */

extern const struct bytes embedded_schema_1;

static const struct bytes *const steps[] = { &embedded_schema_1 };
const struct schema store_schema = { steps, COUNT_OF(steps) };

static int read_version(struct sql *sql, const struct schema *schema, int64_t *version,
			struct error *err)
{
	auto_rows sqlite3_stmt *row = sql_query(
		sql, err,
		"SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master) "
		"FROM pragma_user_version, pragma_application_id");
	if (sql_next(row, err) < 0)
		return -1;
	*version = sqlite3_column_int64(row, 0);
	bool is_new = !*version && !sqlite3_column_int64(row, 2);
	if (!is_new && (*version < 1 || sqlite3_column_int64(row, 1) != APPLICATION_ID))
		return fail(err, "the file is another program's database");
	if (*version > (int64_t)schema->count)
		return fail(err,
			    "the file has version %" PRId64
			    ", and this release reads up to %zu; it "
			    "needs a newer Squashbox",
			    *version, schema->count);
	return 0;
}

int schema_is_current(struct sql *sql, const struct schema *schema, struct error *err)
{
	int64_t version;
	return read_version(sql, schema, &version, err) < 0 ? -1
							    : version == (int64_t)schema->count;
}

static int take_steps(struct sql *sql, const struct schema *schema, struct error *err)
{
	int64_t version;
	if (read_version(sql, schema, &version, err) < 0)
		return -1;
	for (; version < (int64_t)schema->count; version++)
		if (sql_script(sql, schema->steps[version]->data, err) < 0)
			return fail_context(err, "bring the file to version %" PRId64, version + 1);
	char stamp[96];
	snprintf(stamp, sizeof stamp,
		 "PRAGMA application_id = %d; PRAGMA user_version = %zu; COMMIT", APPLICATION_ID,
		 schema->count);
	return sql_script(sql, stamp, err);
}

int schema_migrate(struct sql *sql, const struct schema *schema, struct error *err)
{
	/* Only a new file takes the first setting, which lets it shrink as jobs expire. */
	if (sql_script(
		    sql,
		    "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; BEGIN IMMEDIATE",
		    err) == 0 &&
	    take_steps(sql, schema, err) == 0)
		return 0;
	sql_roll_back(sql);
	return -1;
}
