#include "tests/fuzz/stored.h"

#include "engine/store/attempt.h"
#include "fcgi/routes.h"
#include "tests/fuzz/boxes.h"

static struct stored_runner *runner;

static int take_claim(struct sql *sql, void *search, struct error *err)
{
	return claims_take(sql, search, err);
}

/* Returns whether there was one. */
static bool run_next_job(const struct key_list *keys)
{
	struct attempt attempt = { .engine = runner->engine,
				   .claimant = &runner->claimant,
				   .cancelled = -1 };
	struct claim_search search = { .claimant = &runner->claimant,
				       .engine = runner->engine,
				       .keys = keys->first,
				       .dialects = runner->dialects,
				       .may_be_last_attempt = true,
				       .claims = &attempt.claim,
				       .most = 1 };
	struct error err;
	require(store_write(runner->store, WRITE_LAZY, take_claim, &search, &err) == 0);
	if (!search.count)
		return false;
	attempt.scope = (struct job_scope){ runner->store, runner->signals, attempt.claim.key,
					    attempt.claim.dialect };
	attempt_run(&attempt);
	return true;
}

void worker_run_stored_jobs(void)
{
	struct error err;
	struct reloading_value *keys = reloading_take(runner->keys, &err);
	require(keys);
	while (run_next_job(keys->data))
		continue;
	reloading_release(runner->keys, keys);
}

/* What was accepted can be run, so only a box can cause an internal error. */
static int check_jobs(struct sql *sql, [[maybe_unused]] void *context, struct error *err)
{
	int64_t count = 0;
	require(sql_get(sql, &count, err,
			"SELECT count(*) FROM jobs WHERE state < 2 OR "
			"(NOT ? AND outcome IN ('internal_error', '13'))",
			SQL_INT(boxes.failed)) == 1);
	require(count == 0);
	auto_rows sqlite3_stmt *rows = sql_query(
		sql, err,
		"SELECT content FROM results UNION ALL SELECT content FROM callback_bodies");
	for (int more; (more = sql_next(rows, err));) {
		require(more > 0);
		auto_json json_object *content = fuzz_json(text_bytes(sql_text(rows, 0)));
		require(content);
	}
	return 0;
}

static int empty_store(struct sql *sql, [[maybe_unused]] void *context, struct error *err)
{
	return sql_script(sql, "DELETE FROM outbox; DELETE FROM jobs; DELETE FROM sqlite_sequence",
			  err);
}

void worker_empty_store(void)
{
	struct error err;
	require(store_read(runner->store, check_jobs, NULL, &err) == 0);
	require(store_write(runner->store, WRITE_LAZY, empty_store, NULL, &err) == 0);
}

void worker_open_store(struct server *server)
{
	struct error err;
	int folder = fuzz_subfolder("store");
	runner = &server->stored;
	*runner = (struct stored_runner){
		.engine = &server->engine,
		.store = store_open(folder, &err),
		.signals = job_signals_open(server->engine.shared_dir, &err),
		.keys = &server->keys,
		.dialects = &stored_dialects,
	};
	require(runner->store && runner->signals);
	require(claimant_open(&runner->claimant, folder, &err) == 0);
}

/* No input waits for the disk, or before a job's next attempt. */
WRAP(int, store_write, struct store *store, [[maybe_unused]] enum write_kind kind,
     store_transaction *write, void *context, struct error *err)
{
	return REAL(store_write)(store, WRITE_LAZY, write, context, err);
}

WRAP(int, check_not_cancelled, int cancel_fd, int timeout_ms, struct error *err)
{
	return REAL(check_not_cancelled)(cancel_fd, cancel_fd < 0 ? 0 : timeout_ms, err);
}

WRAP(void, signal_await, [[maybe_unused]] job_signal *signal, [[maybe_unused]] uint32_t seen,
     [[maybe_unused]] int64_t timeout_us)
{
	worker_run_stored_jobs();
}
