/* A function test. The language's harness calls a function of the program, and leaves what it
 * returned in a file. docs/reference/languages/recipes.md has the harness's side.
 * Trust: the program shares a process with the harness, so that file is only the program's answer,
 * and may hold anything. The expected value never enters the box. */
#pragma once

#include "engine/judge/test_run.h"

/* Whether it is NAME or CLASS.NAME. */
bool function_name_is_valid(const char *name);
/* Fails, with what to do about it, unless the language has a harness. */
[[nodiscard]] int function_check_language(const struct language *language, struct error *err);

/* Runs a test whose input is the JSON text of a list of arguments, and whose expectation, if it has
 * one, that of a value. It leaves the text of the returned value for the checkers. */
[[nodiscard]] int function_run(struct test_run *current, const struct test_stage *program,
			       struct error *err);
