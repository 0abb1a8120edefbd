/* The fields of POST /api/v1/execute that ask for judging. */
#pragma once

#include "fcgi/native/program.h"
#include "fcgi/native/request.h"

/* One that was not asked for counts as found. */
struct checker_languages {
	struct language_choice checker, interactor;
};

/* Call it once the request's job is read, since that gives the tests their defaults. */
void read_judging(struct reader *reader, const struct place *body, const struct catalog *catalog,
		  struct native_request *request, struct checker_languages *languages);
