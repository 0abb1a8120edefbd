/* What the parts of the importer of Kattis's format share. It reads the legacy version, 2025-09 and
 * its drafts, and what DOMjudge adds to them. */
#pragma once

#include "engine/problems/import/importer.h"

struct kattis {
	struct draft *draft;
	json_object *constants; /* texts, by what stands between the braces; NULL if none */
	json_object *grading; /* problem.yaml's; may be NULL */
	struct strings validator_flags;
	bool is_legacy, is_domjudge;
	bool is_scoring, is_interactive, is_multi_pass, takes_answers, minimises;
	bool states_validation, wants_validator, has_validator, validator_scores;
	bool has_legacy_groups; /* drafts of 2025-09 may have them too */
	int64_t largest_answer;
	int64_t handled_bytes; /* read or made, in all */
};

/* files.c */

/* Names that start with a dot or a dash, at any depth of `path`, are no part of a problem. */
bool kattis_passes_over(const char *path);
/* Appends up to `size` bytes of a file, and marks it as used. Links could have one file read very
 * often, so the total is bounded. */
[[nodiscard]] int kattis_read(struct kattis *kattis, struct package_file *file, size_t size,
			      struct buffer *out, struct error *err);
/* Like package_read_yaml, but bounded in the same way, and perhaps with the constants put in. */
[[nodiscard]] int kattis_read_yaml(struct kattis *kattis, struct package_file *file,
				   bool with_constants, json_object **out, struct error *err);
[[nodiscard]] int kattis_read_constants(struct kattis *kattis, json_object *metadata,
					struct error *err);
/* Adds a file, or all under a folder, to the `files` of `owner`. */
[[nodiscard]] int kattis_add_files(struct kattis *kattis, json_object *owner, const char *path,
				   bool with_constants, struct error *err);
/* A list of texts, or one text that is split at blanks. It returns as json_get_texts does. */
[[nodiscard]] int kattis_get_words(struct kattis *kattis, json_object *object, const char *field,
				   struct strings *out, struct error *err);
bool words_have(struct strings words, const char *word);

/* programs.c */

/* Our name for a language's code in the format. */
const char *kattis_language(const char *code);
/* Fills in the files, the language and the entry of a file or a folder. `language` and `entry` may
 * be NULL. The language need not be installed. */
[[nodiscard]] int kattis_program(struct kattis *kattis, const char *path, const char *language,
				 const char *entry, json_object *program, struct error *err);
[[nodiscard]] int kattis_add_includes(struct kattis *kattis, struct error *err);

/* validators.c */

[[nodiscard]] int kattis_add_validators(struct kattis *kattis, struct error *err);
/* Adds the program in graders/, unless that was done. Returns its name, or NULL on failure. */
const char *kattis_add_grader(struct kattis *kattis, struct error *err);
/* Gives `target` the `checker_args` or the `compare` that problem.yaml's flags and these mean. */
[[nodiscard]] int kattis_set_flags(struct kattis *kattis, struct strings flags, json_object *target,
				   struct error *err);

/* data.c and groups.c */

struct kattis_group {
	const struct kattis_group *parent; /* NULL for data/ itself */
	const char *name; /* its path under data/ */
	const char *file; /* the path of its settings, or of its folder if it has none */
	json_object *own; /* those settings */
	json_object *json; /* in the description */
	bool has_tests, has_groups; /* as its children */
	bool has_test_score;
	double test_score;
};

[[nodiscard]] int kattis_add_data(struct kattis *kattis, struct error *err);
/* Before the group's children are added, and after. */
[[nodiscard]] int kattis_open_group(struct kattis *kattis, struct kattis_group *group,
				    struct error *err);
[[nodiscard]] int kattis_close_group(struct kattis *kattis, struct kattis_group *group,
				     struct error *err);
[[nodiscard]] int kattis_open_legacy_group(struct kattis *kattis, struct kattis_group *group,
					   struct error *err);
void kattis_close_legacy_group(const struct kattis *kattis, struct kattis_group *group);
/* Adds [least, most], in which an infinity is null. */
void kattis_add_bounds(json_object *object, const char *field, double least, double most);

/* submissions.c and expectations.c */

/* The format's verdicts, and DOMjudge's, as bits. */
enum {
	KATTIS_AC = 1 << 0,
	KATTIS_WA = 1 << 1,
	KATTIS_TLE = 1 << 2,
	KATTIS_RTE = 1 << 3,
	KATTIS_OLE = 1 << 4,
	KATTIS_CE = 1 << 5,
	KATTIS_ANY = KATTIS_AC | KATTIS_WA | KATTIS_TLE | KATTIS_RTE,
};

[[nodiscard]] int kattis_add_submissions(struct kattis *kattis, struct error *err);
/* Gives a submission its `expect` and `time_limit_use`, from its folder, which is its `label`, and
 * from the entries of submissions.yaml. */
[[nodiscard]] int kattis_expect(struct kattis *kattis, json_object *entries,
				json_object *submission, struct error *err);
/* Adds our names for those verdicts as a list. */
void kattis_add_verdicts(json_object *rule, const char *field, unsigned verdicts);

/* domjudge.c */

/* The time limit and the title, where problem.yaml gave none. */
bool domjudge_has_files(const struct package *package);
[[nodiscard]] int domjudge_read_settings(struct kattis *kattis, struct error *err);
/* What a tag in a submission's files says, or else a folder of DOMjudge's own. */
struct domjudge_tags {
	unsigned verdicts; /* 0 if it says nothing that can be checked */
	bool has_score;
	double score;
};
[[nodiscard]] int domjudge_read_tags(struct kattis *kattis, const char *path, const char *folder,
				     struct domjudge_tags *tags, struct error *err);
