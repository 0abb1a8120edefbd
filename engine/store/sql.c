#include "engine/store/sql.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>

#define VFS_NAME "squashbox"

static int fail_sql(sqlite3 *db, struct error *err)
{
	int code = sqlite3_errcode(db) & 0xff;
	if (code == SQLITE_FULL || (code == SQLITE_IOERR && sqlite3_system_errno(db) == EDQUOT))
		return fail_as(err, ERROR_NO_SPACE, "the disk is full");
	return fail_as(err, code == SQLITE_BUSY ? ERROR_UNAVAILABLE : ERROR_SYSTEM, "%s",
		       sqlite3_errmsg(db));
}

static int keep_path([[maybe_unused]] sqlite3_vfs *vfs, const char *path, int size, char *out)
{
	return snprintf(out, (size_t)size, "%s", path) < size ? SQLITE_OK : SQLITE_CANTOPEN;
}

/* SQLite would resolve /proc/self/fd to the folder's real path. */
static void register_vfs(void)
{
	static sqlite3_vfs vfs;
	vfs = *sqlite3_vfs_find(NULL);
	vfs.zName = VFS_NAME;
	vfs.xFullPathname = keep_path;
	sqlite3_vfs_register(&vfs, false);
}

int sql_open(struct sql *sql, int dir, const char *name, int flags, struct error *err)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, register_vfs);
	char path[128];
	/* Some versions would not follow a link to the folder when they sync it, hence the dot. */
	snprintf(path, sizeof path, "/proc/self/fd/%d/./%s", dir, name);
	*sql = (struct sql){ 0 };
	if (sqlite3_open_v2(path, &sql->db, flags | SQLITE_OPEN_NOMUTEX, VFS_NAME) != SQLITE_OK)
		return fail_sql(sql->db, err);
	return 0;
}

void sql_close(struct sql *sql)
{
	for (size_t i = 0; i < SQL_MAX_STATEMENTS; i++)
		sqlite3_finalize(sql->statements[i].prepared);
	sqlite3_close(sql->db);
	*sql = (struct sql){ 0 };
}

int sql_script(struct sql *sql, const char *text, struct error *err)
{
	return sqlite3_exec(sql->db, text, NULL, NULL, NULL) == SQLITE_OK ? 0
									  : fail_sql(sql->db, err);
}

void sql_roll_back(struct sql *sql)
{
	if (!sqlite3_get_autocommit(sql->db))
		sqlite3_exec(sql->db, "ROLLBACK", NULL, NULL, NULL);
}

static sqlite3_stmt *prepare(struct sql *sql, const char *text, struct error *err)
{
	size_t i = 0;
	while (i < SQL_MAX_STATEMENTS && sql->statements[i].text && sql->statements[i].text != text)
		i++;
	if (i == SQL_MAX_STATEMENTS) {
		error_set(err, ERROR_SYSTEM, "enlarge SQL_MAX_STATEMENTS");
		return NULL;
	}
	sqlite3_stmt **prepared = &sql->statements[i].prepared;
	if (*prepared || sqlite3_prepare_v3(sql->db, text, -1, SQLITE_PREPARE_PERSISTENT, prepared,
					    NULL) == SQLITE_OK)
		sql->statements[i].text = text;
	else
		fail_sql(sql->db, err);
	return *prepared;
}

static int bind_value(sqlite3_stmt *statement, int index, const struct sql_value *value)
{
	if (value->type == SQLITE_INTEGER)
		return sqlite3_bind_int64(statement, index, value->integer);
	if (value->type == SQLITE_TEXT)
		return sqlite3_bind_text(statement, index, value->bytes.data, -1, SQLITE_STATIC);
	return sqlite3_bind_blob64(statement, index, value->bytes.data, value->bytes.size,
				   SQLITE_STATIC);
}

sqlite3_stmt *sql_query_values(struct sql *sql, struct error *err, const char *text,
			       const struct sql_value *values)
{
	sqlite3_stmt *statement = prepare(sql, text, err);
	for (int i = 0; statement && values[i].type; i++) {
		if (bind_value(statement, i + 1, &values[i]) != SQLITE_OK) {
			fail_sql(sql->db, err);
			return NULL;
		}
	}
	return statement;
}

int sql_next(sqlite3_stmt *rows, struct error *err)
{
	if (!rows)
		return -1;
	int code = sqlite3_step(rows);
	return code == SQLITE_ROW || code == SQLITE_DONE ? code == SQLITE_ROW
							 : fail_sql(sqlite3_db_handle(rows), err);
}

void sql_end_rows(sqlite3_stmt **rows)
{
	sqlite3_reset(*rows);
	*rows = NULL;
}

int sql_run_values(struct sql *sql, struct error *err, const char *text,
		   const struct sql_value *values)
{
	auto_rows sqlite3_stmt *rows = sql_query_values(sql, err, text, values);
	int more;
	while ((more = sql_next(rows, err)) > 0)
		continue;
	return more < 0 ? -1 : sqlite3_changes(sql->db);
}

int sql_get_values(struct sql *sql, int64_t *out, struct error *err, const char *text,
		   const struct sql_value *values)
{
	auto_rows sqlite3_stmt *rows = sql_query_values(sql, err, text, values);
	int found = sql_next(rows, err);
	if (found > 0)
		*out = sqlite3_column_int64(rows, 0);
	return found;
}

const char *sql_text(sqlite3_stmt *row, int column)
{
	const char *text = (const char *)sqlite3_column_text(row, column);
	return text ? text : "";
}

static void close_blob(sqlite3_blob **blob)
{
	sqlite3_blob_close(*blob);
}
#define auto_blob __attribute__((cleanup(close_blob)))

int sql_read_content(struct sql *sql, const char *table, int64_t rowid, struct buffer *out,
		     struct error *err)
{
	auto_blob sqlite3_blob *blob = NULL;
	if (sqlite3_blob_open(sql->db, "main", table, "content", rowid, false, &blob) != SQLITE_OK)
		return fail_sql(sql->db, err);
	int size = sqlite3_blob_bytes(blob);
	char *room = buffer_reserve(out, (size_t)size);
	if (!room)
		return fail_memory(err);
	if (sqlite3_blob_read(blob, room, size, 0) != SQLITE_OK)
		return fail_sql(sql->db, err);
	buffer_commit(out, (size_t)size);
	return 0;
}

int sql_write_content(struct sql *sql, const char *table, int64_t rowid, struct bytes content,
		      struct error *err)
{
	auto_blob sqlite3_blob *blob = NULL;
	if (sqlite3_blob_open(sql->db, "main", table, "content", rowid, true, &blob) != SQLITE_OK ||
	    sqlite3_blob_write(blob, content.data, (int)content.size, 0) != SQLITE_OK)
		return fail_sql(sql->db, err);
	return 0;
}
