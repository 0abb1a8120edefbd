#include "engine/store/listing.h"

#include "engine/store/rows.h"

#define VISIT_PAGE_JOBS 500
#define IN_SCOPE " FROM jobs WHERE owner = " OWNER_OF_KEY " AND dialect = ?3"
#define SQL_SCOPE(scope) SQL_KEY((scope)->key), SQL_TEXT((scope)->dialect->name)
/* The index has each state's jobs in order, and SQLite merges the four without sorting. */
#define NUMBERS_IN(state)                                                         \
	"SELECT number" IN_SCOPE " AND state = " #state " AND ?4 IN (-1, " #state \
	") AND number < ?5"

struct listing {
	const struct job_scope *scope;
	struct job_page *page;
	int64_t *counts;
};

static int read_page(struct sql *sql, void *context, struct error *err)
{
	const struct listing *listing = context;
	struct job_page *page = listing->page;
	/* clang-format off */
	auto_rows sqlite3_stmt *rows = sql_query(sql, err,
		"SELECT " JOB_COLUMNS " FROM jobs WHERE number IN ("
			NUMBERS_IN(0) " UNION ALL " NUMBERS_IN(1) " UNION ALL "
			NUMBERS_IN(2) " UNION ALL " NUMBERS_IN(3)
			" ORDER BY number DESC LIMIT ?6 OFFSET ?7"
		") ORDER BY number DESC",
		SQL_SCOPE(listing->scope), SQL_INT(page->state), SQL_INT(page->before),
		SQL_INT(page->limit), SQL_INT(page->skip));
	/* clang-format on */
	int more = 0;
	for (page->count = 0;
	     (int64_t)page->count < page->limit && (more = sql_next(rows, err)) > 0;)
		row_read_job(rows, &page->jobs[page->count++]);
	return more < 0 ? -1 : 0;
}

int jobs_list(const struct job_scope *scope, struct job_page *page, struct error *err)
{
	return (page->skip ? store_scan : store_read)(
		scope->store, read_page, &(struct listing){ scope, .page = page }, err);
}

static int read_counts(struct sql *sql, void *context, struct error *err)
{
	const struct listing *listing = context;
	for (int state = 0; state < JOB_STATE_COUNT; state++)
		if (sql_get(sql, &listing->counts[state], err,
			    "SELECT count(*)" IN_SCOPE " AND state = ?4", SQL_SCOPE(listing->scope),
			    SQL_INT(state)) < 0)
			return -1;
	return 0;
}

int jobs_count(const struct job_scope *scope, int64_t counts[JOB_STATE_COUNT], struct error *err)
{
	return store_scan(scope->store, read_counts, &(struct listing){ scope, .counts = counts },
			  err);
}

/* A page at a time, since one long read would keep the journal from starting afresh. */
int jobs_visit(const struct job_scope *scope,
	       void (*visit)(void *context, const struct stored_job *job), void *context,
	       struct error *err)
{
	auto_arena struct arena arena = { 0 };
	struct job_page page = { .state = -1, .before = INT64_MAX, .limit = VISIT_PAGE_JOBS };
	if (!(page.jobs = arena_array(&arena, VISIT_PAGE_JOBS, sizeof *page.jobs)))
		return fail_memory(err);
	do {
		if (store_scan(scope->store, read_page, &(struct listing){ scope, .page = &page },
			       err) < 0)
			return -1;
		for (size_t i = 0; i < page.count; i++) {
			visit(context, &page.jobs[i]);
			page.before = page.jobs[i].number;
		}
	} while (page.count == VISIT_PAGE_JOBS);
	return 0;
}

struct totalling {
	const struct key *key;
	struct job_totals *totals;
};

static int read_totals(struct sql *sql, void *context, struct error *err)
{
	const struct totalling *totalling = context;
	auto_rows sqlite3_stmt *row = sql_query(
		sql, err,
		"SELECT jobs, open_jobs, open_bytes + ended_bytes, (SELECT count(*) FROM "
		"jobs INDEXED BY jobs_claimed WHERE jobs.owner = owners.owner AND worker <> 0 "
		"AND state = 1) FROM owners WHERE owner = " OWNER_OF_KEY,
		SQL_KEY(totalling->key));
	int found = sql_next(row, err);
	*totalling->totals = (struct job_totals){ 0 };
	if (found <= 0)
		return found;
	int64_t running = sqlite3_column_int64(row, 3);
	*totalling->totals = (struct job_totals){ .jobs = sqlite3_column_int64(row, 0),
						  .queued = sqlite3_column_int64(row, 1) - running,
						  .running = running,
						  .bytes = sqlite3_column_int64(row, 2) };
	return 0;
}

int jobs_total(struct store *store, const struct key *key, struct job_totals *totals,
	       struct error *err)
{
	return store_read(store, read_totals, &(struct totalling){ key, totals }, err);
}
