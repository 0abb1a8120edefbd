/* Who may use a problem besides its owner, and which problem a key means by a name.
 * Trust: a key is known by its name and its id, so a later key of the same name gets nothing. */
#pragma once

#include "engine/problems/stored/folder.h"

#define SHARED_WITH_ALL "*"

/* From a list of keys' names, or of "*", to the stored form, which the caller releases. */
[[nodiscard]] int sharing_make(const struct key *keys, struct strings names, json_object **sharing,
			       struct error *err);
/* The same from names between commas. */
[[nodiscard]] int sharing_parse(const struct key *keys, const char *names, json_object **sharing,
				struct error *err);
/* Replaces a problem's sharing. Hold the folder's lock. */
[[nodiscard]] int sharing_write(int dir, const struct problem_id *id, json_object *sharing,
				struct error *err);
/* The same for a problem that must exist. It takes the lock. */
[[nodiscard]] int sharing_change(int dir, const struct problem_id *id, json_object *sharing,
				 struct error *err);
/* The names of those of `keys` that it is shared with, or "*", as a list that the caller owns. */
json_object *sharing_names(int dir, const struct problem_id *id, const struct key *keys);
bool sharing_admits(int dir, const struct problem_id *id, const struct problem_owner *user);

/* The owner among `keys`, or NULL if that key is gone. */
const struct key *problem_find_owner(const struct key *keys, const struct problem_owner *owner);
/* Finds what `user` means by OWNER:NAME, or by NAME: its own problem, or else the one of that name
 * that is shared with it. With several of those it is ERROR_CONFLICT. */
[[nodiscard]] int problem_resolve(int dir, const struct key *keys, const struct key *user,
				  const char *name, struct problem_id *id, struct error *err);
