/* The fields of POST /api/v1/execute that ask for judging. */
#pragma once

#include "engine/job.h"
#include "fcgi/native/program.h"

struct checker_request {
	struct program_request request;
	struct checker checker;
};

/* Set `job` and `input_encoding`, which give the tests their defaults, and zero the rest. */
struct judging_request {
	struct job *job;
	enum encoding input_encoding;
	struct {
		struct test_request *items;
		size_t count;
	} tests;
	struct judging judging;
	struct checker_request checker, interactor;
	struct asked_limit total_ms;
};

/* Fills in the job's `judging`, which then points into `request`. */
void read_judging(struct reader *reader, const struct place *body, struct judging_request *request);
