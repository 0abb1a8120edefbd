/* The readers of a description's parts. */
#pragma once

#include "engine/problems/description/node.h"

#define PROGRAM_FIELDS \
	"name files language version entry compile_args env build_command run_command args built "
#define INHERITED_FIELDS \
	"compare args checker_args time_ms memory_kb reject_score capped points_rule "
#define MAX_PROGRAM_FILES 10000

/* The content in the field `name`, which in a draft is an empty range. */
struct file_range read_content(const struct node *node, const char *name);
/* `mapped` files have bytes, as sources need, and the others have ranges. */
struct job_files read_files(const struct node *node, bool mapped);
/* The caller says which fields are allowed. */
void read_program(const struct node *node, struct program *program);
void read_checker(const struct node *node, bool interacts, struct checker *checker);
/* Each of these is at most its setting. */
void read_time_ms(const struct node *node, const char *name, int64_t *out);
void read_memory_kb(const struct node *node, const char *name, int64_t *out);
/* Reads the groups and the tests. */
void read_tests(const struct node *top, struct judging *judging);
/* The judge has no use for them, so they are only checked. */
void check_submissions(const struct node *top);
