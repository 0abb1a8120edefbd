/* A place in a description that is being read. The first fault sticks and names its place, so check
 * once, at the end. A field that is absent or faulty leaves `out` alone. */
#pragma once

#include "engine/problems/description/source.h"

struct reading {
	const struct description_source *source; /* NULL for a draft */
	const struct problem_limits *limits;
	struct arena *arena;
	const char *mapping; /* of the source's file, once it is needed */
	bool failed;
	struct error *err;
};

struct node {
	struct reading *reading;
	json_object *json; /* NULL if absent */
	const struct node *parent;
	const char *name; /* NULL for an item of a list */
	size_t index;
};

static inline bool node_has(const struct node *node, const char *name)
{
	return json_object_object_get(node->json, name) != NULL;
}

/* `status` is that of a function which has put a sentence about a field of `node` in the error. */
void node_check(const struct node *node, int status, const struct error *err);
/* The sentence starts with the name of a field of `node`. */
[[gnu::format(printf, 2, 3)]] void node_refuse(const struct node *node, const char *format, ...);
void node_require(const struct node *node, const char *name);
/* Refuses any field that is not among the words of `names`. */
void node_allow(const struct node *node, const char *names);
/* Zeroed. It returns NULL once the reading has failed. */
void *node_allocate(const struct node *node, size_t count, size_t size);

struct node node_object(const struct node *node, const char *name);
struct node node_list(const struct node *node, const char *name, size_t most);
/* Each item must be an object. */
struct node node_item(const struct node *list, size_t index);

void node_text(const struct node *node, const char *name, const char **out);
void node_texts(const struct node *node, const char *name, struct strings *out);
/* Texts that fit on a command line. */
void node_arguments(const struct node *node, const char *name, struct strings *out);
void node_file_name(const struct node *node, const char *name, const char **out);
void node_flag(const struct node *node, const char *name, bool *out);
/* Returns the index among `names`, or `fallback`. */
int node_choice(const struct node *node, const char *name, const char *const *names, size_t count,
		int fallback);
void node_number(const struct node *node, const char *name, double least, double most, double *out);
void node_integer(const struct node *node, const char *name, int64_t least, int64_t most,
		  int64_t *out);
/* [least, most], in which null is no bound. */
void node_bounds(const struct node *node, const char *name, double *least, double *most);
