/* The rules of a group in the legacy format, in which each key of testdata.yaml is inherited. */
#include <math.h>

#include "engine/problems/import/kattis/kattis.h"
#include "lib/scope.h"

#define MOST_SCORE 1e15

/* The settings that decide `key`, or NULL. The oldest packages have it in problem.yaml. */
static json_object *holder(const struct kattis *kattis, const struct kattis_group *group,
			   const char *key)
{
	for (; group; group = group->parent)
		if (json_at(group->own, key))
			return group->own;
	return json_at(kattis->grading, key) ? kattis->grading : NULL;
}

static int read_stop(struct kattis *kattis, struct kattis_group *group, struct error *err)
{
	static const char *const names[] = { "break", "continue", "first_error", "grade",
					     "worst_error" };
	json_object *settings = holder(kattis, group, "on_reject");
	int choice = 0;
	if (json_get_choice(settings, "on_reject", names,
			    settings == kattis->grading ? COUNT_OF(names) : 2, &choice, err) < 0)
		return -1;
	json_add_bool(group->json, "stop_on_reject", choice % 2 == 0);
	return 0;
}

static void set_default_grader(struct kattis *kattis, struct kattis_group *group,
			       struct strings flags)
{
	json_add_text(group->json, "verdict", "worst_error");
	json_add_text(group->json, "aggregation", "sum");
	for (size_t i = 0; i < flags.count; i++) {
		const char *flag = flags.items[i];
		if (name_is_among(flag, NAMES("sum", "avg", "min", "max")))
			json_add_text(group->json, "aggregation", flag);
		else if (name_is_among(flag, NAMES("worst_error", "first_error", "always_accept")))
			json_add_text(group->json, "verdict", flag);
		else if (strcmp(flag, "no_errors") == 0)
			json_add_text(group->json, "verdict", "worst_error");
		else if (strcmp(flag, "accept_if_any_accepted") == 0)
			json_add_bool(group->json, flag, true);
		else if (json_at(group->own, "grader_flags") &&
			 (group->parent || strcmp(flag, "ignore_sample") != 0))
			draft_warn(kattis->draft, "%.200s: grader_flags: '%.50s' has no effect",
				   group->file, flag);
	}
}

/* A custom grader gets the samples' result, and deals with the flag itself. */
static int read_ignore_sample(struct kattis *kattis, struct kattis_group *sample, struct error *err)
{
	const struct kattis_group *root = sample->parent;
	struct strings flags = { 0 };
	if (kattis_get_words(kattis, root->own, "grader_flags", &flags, err) < 0)
		return -1;
	if (!words_have(flags, "ignore_sample") || json_at(root->json, "grader") ||
	    !package_has_folder(kattis->draft->package, "data/secret"))
		return 0;
	json_add_bool(sample->json, "ignored", true);
	if (json_object_get_boolean(json_at(root->json, "stop_on_reject")))
		draft_warn(kattis->draft,
			   "%.200s: with ignore_sample, a rejected sample does not end judging, "
			   "though "
			   "on_reject is break",
			   root->file);
	return 0;
}

static int read_grader(struct kattis *kattis, struct kattis_group *group, struct error *err)
{
	static const char *const names[] = { "default", "custom" };
	struct strings flags = { 0 };
	int is_custom = 0;
	if (json_get_choice(holder(kattis, group, "grading"), "grading", names, 2, &is_custom,
			    err) < 0 ||
	    kattis_get_words(kattis, holder(kattis, group, "grader_flags"), "grader_flags", &flags,
			     err) < 0)
		return -1;
	if (!is_custom) {
		set_default_grader(kattis, group, flags);
		return 0;
	}
	const char *name = kattis_add_grader(kattis, err);
	json_add_text(group->json, "grader", name);
	json_add_texts(group->json, "grader_args", flags);
	return name ? 0 : -1;
}

static int read_range(struct kattis *kattis, json_object *settings, double bounds[static 2],
		      struct error *err)
{
	struct strings words;
	int found = kattis_get_words(kattis, settings, "range", &words, err);
	if (found <= 0)
		return found;
	bool is_valid = words.count == 2;
	for (size_t i = 0; is_valid && i < 2; i++) {
		char *end;
		bounds[i] = strtod(words.items[i], &end);
		is_valid =
			end != words.items[i] && !*end &&
			(fabs(bounds[i]) <= MOST_SCORE || bounds[i] == (i ? INFINITY : -INFINITY));
	}
	return is_valid && bounds[0] <= bounds[1]
		       ? 1
		       : fail_invalid(err, "range must be two numbers in order, such as `0 100`");
}

/* A test that earns less than its full score is shown as partial. Where the validator gives the
 * score, the full one is known only if one test could decide the group's. */
static double full_test_score(const struct kattis *kattis, const struct kattis_group *group)
{
	json_object *score = json_at(group->json, "score");
	return score && !kattis->minimises && !json_at(group->json, "grader") &&
			       name_is_among(json_text_at(group->json, "aggregation", ""),
					     NAMES("min", "avg"))
		       ? json_number(score)
		       : 0;
}

static int read_scores(struct kattis *kattis, struct kattis_group *group, struct error *err)
{
	json_object *ranged = holder(kattis, group, "range");
	double accept = 1, reject = 0, bounds[2] = { -INFINITY, INFINITY };
	if (yaml_get_number(holder(kattis, group, "accept_score"), "accept_score", -MOST_SCORE,
			    MOST_SCORE, &accept, err) < 0 ||
	    yaml_get_number(holder(kattis, group, "reject_score"), "reject_score", -MOST_SCORE,
			    MOST_SCORE, &reject, err) < 0 ||
	    read_range(kattis, ranged, bounds, err) < 0)
		return -1;
	json_add(group->json, "reject_score", json_object_new_double(reject));
	if (ranged)
		kattis_add_bounds(group->json, "range", bounds[0], bounds[1]);
	double best = bounds[!kattis->minimises];
	if ((ranged == group->own || !group->parent) && !isinf(best))
		json_add(group->json, "score", json_object_new_double(best));
	group->has_test_score = true;
	group->test_score = kattis->validator_scores ? full_test_score(kattis, group) : accept;
	return 0;
}

int kattis_open_legacy_group(struct kattis *kattis, struct kattis_group *group, struct error *err)
{
	if (read_stop(kattis, group, err) < 0 || read_grader(kattis, group, err) < 0 ||
	    (strcmp(group->name, "sample") == 0 && read_ignore_sample(kattis, group, err) < 0))
		return -1;
	if (!group->parent) {
		json_add_bool(group->json, "zero_if_rejected", true);
		json_add_text(group->json, "objective", kattis->minimises ? "min" : "max");
	}
	if (kattis->is_scoring)
		return read_scores(kattis, group, err);
	json_add_text(group->json, "aggregation", "pass_fail");
	for (const char *const *key = NAMES("accept_score", "reject_score", "range"); *key; key++)
		if (json_at(group->own, *key))
			draft_warn(kattis->draft,
				   "%.200s: %s has no effect, as type is not scoring", group->file,
				   *key);
	return 0;
}

/* Without a range, the full score follows from the children's, unless a program has a say. */
void kattis_close_legacy_group(const struct kattis *kattis, struct kattis_group *group)
{
	if (kattis->is_scoring && !json_at(group->json, "score") &&
	    (json_at(group->json, "grader") || (kattis->validator_scores && group->has_tests)))
		json_add_bool(group->json, "unbounded", true);
}
