/* What a package says that each of its submissions does. */
#include <math.h>

#include "engine/problems/import/kattis/kattis.h"
#include "lib/glob.h"
#include "lib/scope.h"

#define RULES_MAX 100
#define MESSAGE_MAX 1000
#define MOST_SCORE 1e15
#define SOME_SCORE 1e-4
#define RULE_KEYS "permitted", "required", "score", "message", "use_for_time_limit"

enum time_use {
	USE_BY_VERDICTS,
	USE_NONE,
	USE_LOWER,
	USE_UPPER
};

struct rule {
	unsigned permitted, required;
	enum time_use use;
	bool has_score;
	double score[2];
	const char *message, *tests;
};
#define ANY_RULE ((struct rule){ .permitted = KATTIS_ANY, .required = KATTIS_ANY })

static const struct folder {
	const char *name;
	unsigned required, permitted, permitted_in_legacy;
} folders[] = {
	{ "accepted", KATTIS_AC, KATTIS_AC, KATTIS_AC },
	{ "wrong_answer", KATTIS_WA, KATTIS_AC | KATTIS_WA, KATTIS_AC | KATTIS_WA },
	{ "time_limit_exceeded", KATTIS_TLE, KATTIS_AC | KATTIS_TLE, KATTIS_ANY & ~KATTIS_RTE },
	{ "run_time_error", KATTIS_RTE, KATTIS_AC | KATTIS_RTE, KATTIS_ANY },
	{ "rejected", KATTIS_ANY & ~KATTIS_AC, KATTIS_ANY, KATTIS_ANY },
	{ "brute_force", KATTIS_TLE | KATTIS_RTE, KATTIS_ANY & ~KATTIS_WA,
	  KATTIS_ANY & ~KATTIS_WA },
};

void kattis_add_verdicts(json_object *rule, const char *field, unsigned verdicts)
{
	/* The format has no verdict for too much output, and judges differ on which it is. */
	static const struct {
		const char *name;
		unsigned verdicts;
	} ours[] = {
		{ "ok", KATTIS_AC },
		{ "partial", KATTIS_AC },
		{ "wrong_answer", KATTIS_WA },
		{ "time_limit", KATTIS_TLE },
		{ "wall_time_limit", KATTIS_TLE },
		{ "runtime_error", KATTIS_RTE },
		{ "signal", KATTIS_RTE },
		{ "memory_limit", KATTIS_RTE },
		{ "output_limit", KATTIS_OLE | KATTIS_WA | KATTIS_RTE },
		{ "compile_error", KATTIS_CE },
	};
	json_object *list = draft_list(rule, field);
	for (size_t i = 0; i < COUNT_OF(ours); i++)
		if (ours[i].verdicts & verdicts)
			json_add_text(list, NULL, ours[i].name);
}

static json_object *new_rule(json_object *submission)
{
	return json_add(draft_list(submission, "expect"), NULL, json_object_new_object());
}

/* Only whole submissions are timed, and only those that have no reason to be slow. */
static void set_time_use(struct kattis *kattis, const struct rule *rule, json_object *submission)
{
	bool is_lower = rule->use == USE_LOWER ||
			(rule->use == USE_BY_VERDICTS && !(rule->permitted & KATTIS_TLE));
	bool is_upper = rule->use == USE_UPPER ||
			(rule->use == USE_BY_VERDICTS && rule->required == KATTIS_TLE);
	if (kattis->takes_answers)
		return;
	if (is_upper || (is_lower && !rule->tests))
		json_add_text(submission, "time_limit_use", is_upper ? "upper" : "lower");
	else if (is_lower && strcmp(json_text_at(submission, "time_limit_use", ""), "lower") != 0 &&
		 !kattis->draft->options->time_limit_ms &&
		 !json_at(kattis->draft->description, "limits.time_ms"))
		draft_warn(kattis->draft, "submissions.yaml: a rule for some of the tests does not "
					  "count towards the time limit");
}

static void add_rule(struct kattis *kattis, struct rule rule, json_object *submission)
{
	rule.permitted &= rule.use == USE_LOWER ? ~(unsigned)KATTIS_TLE : KATTIS_ANY;
	rule.required = rule.use == USE_UPPER ? KATTIS_TLE : rule.required;
	set_time_use(kattis, &rule, submission);
	if (rule.permitted == KATTIS_ANY && rule.required == KATTIS_ANY && !rule.has_score &&
	    !rule.message)
		return;
	json_object *json = new_rule(submission);
	if (rule.tests)
		json_add_text(json, "tests", rule.tests);
	if (rule.permitted != KATTIS_ANY)
		kattis_add_verdicts(json, "permitted", rule.permitted);
	if (rule.required != KATTIS_ANY)
		kattis_add_verdicts(json, "required", rule.required);
	if (rule.has_score)
		kattis_add_bounds(json, "score", rule.score[0], rule.score[1]);
	if (rule.message)
		json_add_text(json, "message", rule.message);
}

static int read_verdicts(struct kattis *kattis, json_object *entry, const char *key, unsigned *out,
			 struct error *err)
{
	static const char *const names[] = { "AC", "WA", "TLE", "RTE" };
	struct strings words = { 0 };
	int found = kattis_get_words(kattis, entry, key, &words, err);
	*out = found > 0 ? 0 : *out;
	for (size_t i = 0; found > 0 && i < words.count; i++) {
		size_t bit = 0;
		while (bit < COUNT_OF(names) && strcmp(names[bit], words.items[i]) != 0)
			bit++;
		if (bit == COUNT_OF(names))
			return fail_invalid(err, "%s may have AC, WA, TLE and RTE, not '%.50s'",
					    key, words.items[i]);
		*out |= 1U << bit;
	}
	return found;
}

static int read_score(struct kattis *kattis, json_object *entry, struct rule *rule,
		      struct error *err)
{
	struct strings words;
	int found = kattis_get_words(kattis, entry, "score", &words, err);
	if (found <= 0)
		return found;
	rule->has_score = words.count == 1 || words.count == 2;
	for (size_t i = 0; rule->has_score && i < 2; i++) {
		const char *word = words.items[i ? words.count - 1 : 0];
		char *end;
		rule->score[i] = strtod(word, &end);
		rule->has_score = end != word && !*end && fabs(rule->score[i]) <= MOST_SCORE;
	}
	return rule->has_score && rule->score[0] <= rule->score[1]
		       ? 1
		       : fail_invalid(err, "score must be a number, or a list of two in order");
}

static int read_time_use(json_object *entry, enum time_use *use, struct error *err)
{
	json_object *value = json_at(entry, "use_for_time_limit");
	const char *text = json_text_at(entry, "use_for_time_limit", "");
	if (json_object_is_type(value, json_type_boolean))
		*use = json_object_get_boolean(value) ? USE_BY_VERDICTS : USE_NONE;
	else if (name_is_among(text, NAMES("lower", "upper")))
		*use = strcmp(text, "lower") == 0 ? USE_LOWER : USE_UPPER;
	else if (value)
		return fail_invalid(err, "use_for_time_limit must be true, false, lower or upper");
	return 0;
}

static int add_stated_rule(struct kattis *kattis, json_object *entry, struct rule rule,
			   json_object *submission, struct error *err)
{
	if (read_verdicts(kattis, entry, "permitted", &rule.permitted, err) < 0 ||
	    read_verdicts(kattis, entry, "required", &rule.required, err) < 0 ||
	    read_score(kattis, entry, &rule, err) < 0 || read_time_use(entry, &rule.use, err) < 0 ||
	    yaml_get_text(entry, "message", &rule.message, err) < 0)
		return -1;
	if (rule.message && strlen(rule.message) > MESSAGE_MAX)
		return fail_invalid(err, "message has more than %d bytes", MESSAGE_MAX);
	if (json_count(json_at(submission, "expect")) == RULES_MAX)
		return fail_as(err, ERROR_TOO_MANY, "a submission has more than %d rules",
			       RULES_MAX);
	if (draft_count_copy(kattis->draft, DRAFT_OBJECT_BYTES, err) < 0)
		return -1;
	add_rule(kattis, rule, submission);
	return 0;
}

/* Any other key that holds keys of its own is a pattern for tests. */
static int add_rules_for_tests(struct kattis *kattis, json_object *entry, json_object *submission,
			       struct error *err)
{
	if (json_object_object_length(entry) > RULES_MAX)
		return fail_as(err, ERROR_TOO_MANY, "there are more than %d keys", RULES_MAX);
	json_object_object_foreach (entry, key, value) {
		struct rule rule = ANY_RULE;
		rule.tests = key;
		if (name_is_among(key, NAMES(RULE_KEYS, "language", "entrypoint", "authors",
					     "model_solution")))
			continue;
		if (!json_object_is_type(value, json_type_object) || !glob_is_usable(key)) {
			draft_warn(kattis->draft,
				   "submissions.yaml: the key '%.100s' is not known, and has no "
				   "effect",
				   key);
			continue;
		}
		draft_warn_of_keys(kattis->draft, value, "submissions.yaml", NAMES(RULE_KEYS));
		if (add_stated_rule(kattis, value, rule, submission, err) < 0)
			return fail_context(err, "%.100s", key);
	}
	return 0;
}

static const struct folder *find_folder(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(folders); i++)
		if (strcmp(folders[i].name, name) == 0)
			return &folders[i];
	return NULL;
}

/* Legacy packages are made to pass problemtools. It times only what is accepted, and where there
 * are scores, it goes by the verdict of the whole, which one accepted group may decide. */
static struct rule rule_of_folder(const struct kattis *kattis, const struct folder *folder,
				  json_object *submission)
{
	struct rule rule = ANY_RULE;
	if (!folder)
		return rule;
	if (kattis->is_scoring && kattis->has_legacy_groups) {
		kattis_add_verdicts(new_rule(submission), "overall", folder->required);
		if (!kattis->takes_answers &&
		    name_is_among(folder->name, NAMES("accepted", "time_limit_exceeded")))
			json_add_text(submission, "time_limit_use",
				      folder->required == KATTIS_AC ? "lower" : "upper");
		return rule;
	}
	rule.required = folder->required == KATTIS_AC ? KATTIS_ANY : folder->required;
	rule.permitted = kattis->is_legacy ? folder->permitted_in_legacy : folder->permitted;
	if (kattis->is_legacy && folder->required == KATTIS_WA)
		rule.use = USE_NONE;
	return rule;
}

static void expect_partial_score(const struct kattis *kattis, json_object *submission)
{
	json_object *rule = new_rule(submission);
	json_add_bool(rule, "below_best", true);
	if (kattis->has_legacy_groups)
		kattis_add_verdicts(rule, "overall", KATTIS_AC);
	else
		kattis_add_bounds(rule, "score", SOME_SCORE, INFINITY);
}

/* In the four standard folders, DOMjudge too goes by the folder. */
static int expect_as_tagged(struct kattis *kattis, json_object *submission, const char *label,
			    struct error *err)
{
	const char *path = arena_printf(kattis->draft->arena, "submissions/%s",
					json_text_at(submission, "name", ""));
	struct domjudge_tags tags;
	if (!path)
		return fail_memory(err);
	if (domjudge_read_tags(kattis, path, label, &tags, err) < 0)
		return -1;
	if (tags.verdicts && !name_is_among(label, NAMES("accepted", "wrong_answer",
							 "time_limit_exceeded", "run_time_error")))
		kattis_add_verdicts(new_rule(submission), "overall", tags.verdicts);
	if (tags.has_score && fabs(tags.score) <= MOST_SCORE)
		kattis_add_bounds(new_rule(submission), "score", tags.score, tags.score);
	return 0;
}

int kattis_expect(struct kattis *kattis, json_object *entries, json_object *submission,
		  struct error *err)
{
	const char *name = json_text_at(submission, "name", ""),
		   *label = json_text_at(submission, "label", "");
	if (strcmp(label, "partially_accepted") == 0)
		expect_partial_score(kattis, submission);
	if (expect_as_tagged(kattis, submission, label, err) < 0)
		return -1;
	/* An entry for the folder itself changes its rule. Any other adds one. */
	struct rule usual = rule_of_folder(kattis, find_folder(label), submission);
	if (add_stated_rule(kattis, json_object_object_get(entries, label), usual, submission,
			    err) < 0)
		return fail_context(err, "submissions.yaml: %.100s", label);
	json_object_object_foreach (entries, pattern, entry) {
		if (!entry || !glob_matches(pattern, name))
			continue;
		if ((strcmp(pattern, label) != 0 &&
		     add_stated_rule(kattis, entry, ANY_RULE, submission, err) < 0) ||
		    add_rules_for_tests(kattis, entry, submission, err) < 0)
			return fail_context(err, "submissions.yaml: %.100s", pattern);
	}
	return 0;
}
