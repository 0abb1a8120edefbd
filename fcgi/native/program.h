/* The fields that describe a program: its language, its files and how they are built. */
#pragma once

#include "engine/stage/program.h"
#include "fcgi/http/http.h"
#include "fcgi/native/faults.h"

/* How looking a language up went. Faults in the fields are reported first, so it is kept for later.
 * A zeroed one, which was not asked for, counts as found. */
struct language_choice {
	const char *name, *version;
	enum lookup outcome;
	struct error error;
};

struct program_request {
	struct language_choice choice;
	/* Without limits. With LOOKUP_NO_SUCH_VERSION, its language is an installed version. */
	struct program program;
	bool has_outputs; /* its files are no sources, so no name gets an extension */
};

/* For a struct program_request. */
extern const struct field program_fields[];
/* A row's item, for a struct job_file. One without a name gets a NULL one. */
extern const struct field file_item;

#define ENCODING_FIELD(name, ...) \
	{ name, FIELD_CHOICE, CHOICES(encoding_names, ENCODING_COUNT), __VA_ARGS__ }
#define ARGUMENTS_FIELD(name, check, ...)                                         \
	{ name,                                                                   \
	  FIELD_LIST,                                                             \
	  .most = SETTING(max_args),                                              \
	  ITEMS(const char *, .type = FIELD_TEXT, .flags = REQUIRED, WHOLE_ITEM), \
	  .then = check,                                                          \
	  __VA_ARGS__ }
#define FILES_FIELD(...)                        \
	{ "files",                              \
	  FIELD_LIST,                           \
	  .most = SETTING(max_files),           \
	  .item = &file_item,                   \
	  .item_size = sizeof(struct job_file), \
	  __VA_ARGS__ }

/* Refuses a list of arguments that no command line could hold. */
void check_arguments(struct reader *reader, const struct place *list, void *target);
/* Replaces `bytes`, which were read from `place`, by what they encode. */
void decode_field(struct reader *reader, const struct place *place, enum encoding encoding,
		  struct bytes *bytes);
/* Checks the name at `place`, and tidies it. */
void read_file_name(struct reader *reader, const struct place *place, const char **name);
/* Records a fault in the name of one of the files of `list`. */
void fault_file_name(struct reader *reader, const struct place *list, size_t index,
		     const struct error *err);
/* Returns false, having replied, unless the language was found. */
[[nodiscard]] bool check_language(struct http *http, const struct program_request *request);
