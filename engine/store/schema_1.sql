-- Version 1 of the store. Times are milliseconds since 1970.

-- A key that has stored jobs. The triggers keep its sums.
CREATE TABLE owners (
	owner INTEGER PRIMARY KEY,
	identity TEXT NOT NULL UNIQUE, -- NAME:ID
	jobs INTEGER NOT NULL DEFAULT 0,
	open_jobs INTEGER NOT NULL DEFAULT 0, -- that have not ended
	open_bytes INTEGER NOT NULL DEFAULT 0,
	ended_bytes INTEGER NOT NULL DEFAULT 0 -- with their callbacks
);

CREATE TABLE jobs (
	number INTEGER PRIMARY KEY AUTOINCREMENT,
	id TEXT NOT NULL UNIQUE,
	owner INTEGER NOT NULL,
	dialect TEXT NOT NULL,
	state INTEGER NOT NULL DEFAULT 0, -- queued, running, done, cancelled
	priority INTEGER NOT NULL, -- normal, low
	worker INTEGER NOT NULL DEFAULT 0, -- that has claimed it
	strikes INTEGER NOT NULL DEFAULT 0, -- for its attempts that came to nothing
	created_ms INTEGER NOT NULL,
	finished_ms INTEGER NOT NULL DEFAULT 0,
	life_ms INTEGER NOT NULL, -- from its end
	expires_ms INTEGER NOT NULL, -- when it has waited too long, or is forgotten
	language TEXT NOT NULL,
	outcome TEXT NOT NULL DEFAULT '',
	request_bytes INTEGER NOT NULL,
	result_bytes INTEGER NOT NULL DEFAULT 0,
	callback_url TEXT,
	idempotency_key TEXT,
	digest BLOB, -- of the request that had that key
	bytes INTEGER AS (request_bytes + result_bytes + ifnull(length(callback_url), 0) +
		ifnull(length(idempotency_key), 0))
);
CREATE INDEX jobs_listed ON jobs (owner, dialect, state);
CREATE INDEX jobs_unclaimed ON jobs (owner, priority, strikes DESC) WHERE state = 0 AND worker = 0;
CREATE INDEX jobs_claimed ON jobs (owner) WHERE worker <> 0;
CREATE INDEX jobs_expiry ON jobs (expires_ms);
CREATE UNIQUE INDEX jobs_repeated ON jobs (owner, dialect, idempotency_key)
	WHERE idempotency_key IS NOT NULL;

-- JSON, by the job's number. They lie apart, so that a change of state does not rewrite them.
CREATE TABLE requests (number INTEGER PRIMARY KEY, content BLOB NOT NULL);
CREATE TABLE results (number INTEGER PRIMARY KEY, content BLOB NOT NULL);

CREATE TRIGGER job_added AFTER INSERT ON jobs BEGIN
	UPDATE owners SET jobs = jobs + 1, open_jobs = open_jobs + 1, open_bytes = open_bytes + new.bytes
		WHERE owner = new.owner;
END;
CREATE TRIGGER job_ended AFTER UPDATE OF state ON jobs WHEN old.state < 2 AND new.state >= 2 BEGIN
	UPDATE owners SET open_jobs = open_jobs - 1, open_bytes = open_bytes - old.bytes,
		ended_bytes = ended_bytes + new.bytes WHERE owner = new.owner;
	DELETE FROM requests WHERE number = new.number AND new.request_bytes = 0;
END;
CREATE TRIGGER job_forgotten AFTER DELETE ON jobs BEGIN
	UPDATE owners SET jobs = jobs - 1, open_jobs = open_jobs - (old.state < 2),
		open_bytes = open_bytes - (old.state < 2) * old.bytes,
		ended_bytes = ended_bytes - (old.state >= 2) * old.bytes WHERE owner = old.owner;
	DELETE FROM requests WHERE number = old.number;
	DELETE FROM results WHERE number = old.number;
END;

-- Callbacks that have not been delivered. One outlasts its job.
CREATE TABLE outbox (
	number INTEGER PRIMARY KEY AUTOINCREMENT,
	owner INTEGER NOT NULL,
	job_id TEXT NOT NULL,
	method TEXT NOT NULL,
	url TEXT NOT NULL,
	receiver TEXT NOT NULL, -- HOST:PORT
	created_ms INTEGER NOT NULL,
	due_ms INTEGER NOT NULL,
	tries INTEGER NOT NULL DEFAULT 0,
	bytes INTEGER NOT NULL
);
CREATE INDEX outbox_due ON outbox (receiver, owner, due_ms);
CREATE TABLE callback_bodies (number INTEGER PRIMARY KEY, content BLOB NOT NULL);

CREATE TRIGGER callback_added AFTER INSERT ON outbox BEGIN
	UPDATE owners SET ended_bytes = ended_bytes + new.bytes WHERE owner = new.owner;
END;
CREATE TRIGGER callback_removed AFTER DELETE ON outbox BEGIN
	UPDATE owners SET ended_bytes = ended_bytes - old.bytes WHERE owner = old.owner;
	DELETE FROM callback_bodies WHERE number = old.number;
END;

CREATE TABLE usage (
	key TEXT NOT NULL, -- its name
	day INTEGER NOT NULL, -- since 1970, in UTC
	jobs INTEGER NOT NULL,
	cpu_us INTEGER NOT NULL,
	PRIMARY KEY (key, day)
) WITHOUT ROWID;
