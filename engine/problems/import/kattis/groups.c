/* The rules of a group in 2025-09, and in drafts that have `scoring: {score, aggregation}`. */
#include <math.h>

#include "engine/problems/import/kattis/kattis.h"
#include "lib/scope.h"

#define SECRET_SCORE 100
#define MOST_SCORE 1e15

enum {
	PASS_FAIL,
	SUM,
	MIN
};

struct scoring {
	int aggregation;
	double score; /* INFINITY if it is unbounded, and NAN if it is not given */
	struct strings required;
};

void kattis_add_bounds(json_object *object, const char *field, double least, double most)
{
	json_object *bounds = json_add(object, field, json_object_new_array());
	json_add(bounds, NULL, isinf(least) ? NULL : json_object_new_double(least));
	json_add(bounds, NULL, isinf(most) ? NULL : json_object_new_double(most));
}

static int read_scoring(struct kattis *kattis, json_object *object, const char *score_key,
			const char *aggregation_key, struct scoring *out, struct error *err)
{
	static const char *const names[] = { "pass-fail", "sum", "min" };
	if (strcmp(json_text_at(object, score_key, ""), "unbounded") == 0)
		out->score = INFINITY;
	else if (yaml_get_number(object, score_key, 0, MOST_SCORE, &out->score, err) < 0)
		return -1;
	if (json_get_choice(object, aggregation_key, names, 3, &out->aggregation, err) < 0)
		return -1;
	return kattis_get_words(kattis, object, "require_pass", &out->required, err);
}

static int read_either_scoring(struct kattis *kattis, const struct kattis_group *group,
			       struct scoring *out, struct error *err)
{
	json_object *drafted = NULL;
	if (json_get(group->own, "scoring", json_type_object, &drafted, err) < 0)
		return -1;
	draft_warn_of_keys(kattis->draft, drafted, group->file,
			   NAMES("score", "aggregation", "require_pass"));
	if (read_scoring(kattis, drafted, "score", "aggregation", out, err) < 0)
		return fail_context(err, "scoring");
	return read_scoring(kattis, group->own, "max_score", "score_aggregation", out, err);
}

static bool is_earlier_group(const struct kattis *kattis, const struct kattis_group *group,
			     const char *name)
{
	for (const struct kattis_group *above = group; above; above = above->parent)
		if (strcmp(above->name, name) == 0)
			return false;
	json_object *groups = json_at(kattis->draft->description, "groups");
	for (size_t i = 0; i < json_count(groups); i++)
		if (!strcmp(json_text_at(json_object_array_get_idx(groups, i), "name", ""), name))
			return true;
	return false;
}

/* There may be no samples. */
static int add_dependencies(const struct kattis *kattis, struct kattis_group *group,
			    struct strings names, struct error *err)
{
	for (size_t i = 0; i < names.count; i++) {
		if (is_earlier_group(kattis, group, names.items[i]))
			json_add_text(draft_list(group->json, "depends_on"), NULL, names.items[i]);
		else if (strcmp(names.items[i], "sample") != 0)
			return fail_invalid(
				err, "require_pass names '%.100s', which is no earlier group",
				names.items[i]);
	}
	return 0;
}

static int set_score(struct kattis *kattis, struct kattis_group *group, struct scoring scoring,
		     struct error *err)
{
	if (isnan(scoring.score) && json_at(group->parent->json, "unbounded"))
		scoring.score = INFINITY;
	if (isinf(scoring.score) && scoring.aggregation == PASS_FAIL)
		return fail_invalid(err, "a pass-fail group needs a max_score");
	json_add_bool(group->json, "capped", !isinf(scoring.score));
	json_add_text(group->json, "points_rule",
		      isinf(scoring.score)		 ? "required"
		      : scoring.aggregation == PASS_FAIL ? "refused"
							 : "optional");
	if (isnan(scoring.score)) {
		draft_warn(kattis->draft,
			   "%.200s gives no max_score, so the group gets a share of what is left",
			   group->file);
	} else if (isinf(scoring.score)) {
		json_add_bool(group->json, "unbounded", true);
	} else {
		json_add(group->json, "score", json_object_new_double(scoring.score));
		kattis_add_bounds(group->json, "range", 0, scoring.score);
	}
	return 0;
}

static int open_scored_group(struct kattis *kattis, struct kattis_group *group, struct error *err)
{
	static const char *const ours[] = { "pass_fail", "sum", "min" };
	bool is_secret = !group->parent->parent;
	struct scoring scoring = { is_secret ? SUM : PASS_FAIL,
				   is_secret ? SECRET_SCORE : NAN,
				   { 0 } };
	if (read_either_scoring(kattis, group, &scoring, err) < 0)
		return -1;
	json_add_text(group->json, "aggregation", ours[scoring.aggregation]);
	/* No score is negative, so after a rejection the rest could not change it. */
	json_add_bool(group->json, "stop_on_reject",
		      scoring.aggregation == PASS_FAIL ||
			      (scoring.aggregation == MIN && !is_secret));
	return add_dependencies(kattis, group, scoring.required, err) < 0
		       ? -1
		       : set_score(kattis, group, scoring, err);
}

static void warn_of_scoring_keys(struct kattis *kattis, const struct kattis_group *group)
{
	for (const char *const *key =
		     NAMES("max_score", "score_aggregation", "require_pass", "scoring");
	     *key; key++)
		if (json_at(group->own, *key))
			draft_warn(kattis->draft,
				   "%.200s: %s has no effect, as the group is not scored",
				   group->file, *key);
}

int kattis_open_group(struct kattis *kattis, struct kattis_group *group, struct error *err)
{
	if (kattis->has_legacy_groups)
		return kattis_open_legacy_group(kattis, group, err);
	if (kattis->is_scoring && strncmp(group->name, "secret", strlen("secret")) == 0)
		return open_scored_group(kattis, group, err);
	warn_of_scoring_keys(kattis, group);
	if (!kattis->is_scoring) {
		json_add_text(group->json, "aggregation", "pass_fail");
		json_add_bool(group->json, "stop_on_reject", true);
	} else if (group->parent && package_has_folder(kattis->draft->package, "data/secret")) {
		json_add_int(group->json, "score", 0);
		json_add_bool(group->json, "ignored", true);
	}
	return 0;
}

int kattis_close_group(struct kattis *kattis, struct kattis_group *group, struct error *err)
{
	if (kattis->has_legacy_groups) {
		kattis_close_legacy_group(kattis, group);
		return 0;
	}
	if (kattis->is_scoring && group->has_tests && group->has_groups)
		return fail_invalid(err, "the group has both tests and groups, so its score cannot "
					 "be shared out");
	if (group->has_tests && json_at(group->json, "unbounded") && !kattis->has_validator)
		return fail_invalid(err, "an unbounded score needs an output validator");
	return 0;
}
