/* Polygon's packages: standard, $linux and $windows. */
#include "engine/problems/import/polygon/polygon.h"

#include "lib/scope.h"

#define MAX_RESOURCES 256
#define MAX_RUNS 100

int polygon_fail_at(json_object *element, struct error *err)
{
	return fail_context(err, "problem.xml: line %d", xml_line(element));
}

void polygon_warn_of_unknown(struct polygon *polygon, json_object *element,
			     const char *const *attributes, const char *const *children)
{
	json_object *given = xml_attributes(element), *child;
	if (!given)
		return;
	json_object_object_foreach (given, name, value)
		if (!name_is_among(name, attributes))
			draft_warn(polygon->draft,
				   "problem.xml: the attribute %.80s of <%.80s> is not "
				   "known, and has no effect",
				   name, xml_name(element));
	for (size_t i = 0; (child = xml_next(element, NULL, &i));)
		if (!name_is_among(xml_name(child), children))
			draft_warn(
				polygon->draft,
				"problem.xml: <%.80s> in <%.80s> is not known, and has no effect",
				xml_name(child), xml_name(element));
}

static void read_title(struct polygon *polygon)
{
	json_object *names = xml_child(polygon->root, "names"), *name;
	const char *title = xml_attribute(xml_child(names, "name"), "value",
					  xml_attribute(polygon->root, "short-name", NULL));
	for (size_t i = 0; (name = xml_next(names, "name", &i));)
		if (strcmp(xml_attribute(name, "language", ""), "english") == 0)
			title = xml_attribute(name, "value", title);
	json_add_text(polygon->draft->description, "title", title);
}

static void read_stream(struct polygon *polygon, const char *attribute, const char *stream,
			const char *field)
{
	const char *name = xml_attribute(polygon->judging, attribute, "");
	if (!*name || strcmp(name, stream) == 0)
		return;
	if (xml_child(polygon->root, "assets/interactor"))
		draft_warn(polygon->draft,
			   "problem.xml: %s has no effect, since the problem is interactive",
			   attribute);
	else
		json_add_text(polygon->draft->description, field, name);
}

/* How many runs the interactor takes part in, if those are the first; otherwise 0. */
static int64_t count_interactive_runs(json_object *interactor)
{
	json_object *runs = xml_child(interactor, "runs"), *run;
	int64_t listed = 0;
	for (size_t i = 0; (run = xml_next(runs, "run", &i));)
		if (strtoll(xml_text(run), NULL, 10) != ++listed)
			return 0;
	return runs ? listed : interactor != NULL;
}

/* Before there was run-count, some judges went by this tag. */
static void warn_of_tag(struct polygon *polygon)
{
	json_object *tags = xml_child(polygon->root, "tags"), *tag;
	for (size_t i = 0; (tag = xml_next(tags, "tag", &i));)
		if (strcmp(xml_attribute(tag, "value", ""), "run-twice") == 0)
			draft_warn(polygon->draft, "problem.xml: the tag run-twice has no effect; "
						   "without run-count, a submission runs once");
}

static int read_runs(struct polygon *polygon, struct error *err)
{
	json_object *description = polygon->draft->description;
	int64_t count = 1;
	if (yaml_get_integer(xml_attributes(polygon->judging), "run-count", 1, MAX_RUNS, &count,
			     err) < 0)
		return polygon_fail_at(polygon->judging, err);
	if (count == 1) {
		warn_of_tag(polygon);
		return 0;
	}
	int64_t interactive = count_interactive_runs(xml_child(polygon->root, "assets/interactor"));
	if (interactive != count && interactive != count - 1)
		return fail_as(err, ERROR_UNSUPPORTED,
			       "problem.xml: run-count is supported only with an interactor that "
			       "takes part in each run before the last");
	json_add_int(description, "passes", count);
	json_add_bool(json_at(description, "interactor"), "skips_last_pass", interactive < count);
	return 0;
}

static int read_judging(struct polygon *polygon, struct error *err)
{
	static const char percent[] = "treat-points-from-checker-as-percent";
	if (!polygon->judging)
		return fail_invalid(err, "problem.xml has no <judging>");
	polygon_warn_of_unknown(
		polygon, polygon->judging,
		NAMES("cpu-name", "cpu-speed", "input-file", "output-file", "run-count", percent),
		NAMES("testset"));
	polygon->points_are_percent = !strcmp(xml_attribute(polygon->judging, percent, ""), "true");
	read_stream(polygon, "input-file", "stdin", "input_file");
	read_stream(polygon, "output-file", "stdout", "output_file");
	return polygon_read_judges(polygon, err) < 0 ? -1 : read_runs(polygon, err);
}

static int check_assets(struct polygon *polygon, struct error *err)
{
	json_object *assets = xml_child(polygon->root, "assets");
	if (xml_child(assets, "scorer"))
		return fail_as(err, ERROR_UNSUPPORTED, "problem.xml: a <scorer> is not supported");
	if (json_count(json_at(polygon->resources, "children")) > MAX_RESOURCES)
		return fail_as(err, ERROR_TOO_MANY, "problem.xml has more than %d resources",
			       MAX_RESOURCES);
	polygon_warn_of_unknown(
		polygon, assets, NAMES(NULL),
		NAMES("checker", "interactor", "validator", "validators", "solutions"));
	return 0;
}

/* These are for the problem's authors and readers, or were built from sources that it has. */
static void pass_over_the_rest(struct package *package)
{
	for (const char *const *folder = NAMES("files", "scripts", "solutions", "statements",
					       "statement-sections", "stresses", "materials");
	     *folder; folder++)
		package_use_folder(package, *folder);
	for (const char *const *name = NAMES("check.exe", "check.jar"); *name; name++) {
		struct package_file *built = package_find(package, "%s", *name);
		if (built)
			package_use(built);
	}
}

static int read_problem(struct polygon *polygon, struct error *err)
{
	if (strcmp(xml_name(polygon->root), "problem") != 0)
		return fail_invalid(err, "problem.xml is not Polygon's: it starts with <%.80s>",
				    xml_name(polygon->root));
	polygon_warn_of_unknown(polygon, polygon->root, NAMES("revision", "short-name", "url"),
				NAMES("names", "statements", "tutorials", "judging", "files",
				      "assets", "properties", "stresses", "tags", "documents",
				      "materials"));
	read_title(polygon);
	pass_over_the_rest(polygon->draft->package);
	if (check_assets(polygon, err) < 0 || read_judging(polygon, err) < 0 ||
	    polygon_read_testset(polygon, err) < 0 || polygon_read_includes(polygon, err) < 0)
		return -1;
	return polygon_read_solutions(polygon, err);
}

static int refuse_contest(struct draft *draft, struct error *err)
{
	struct package_children problems;
	auto_buffer struct buffer names = { 0 };
	if (package_list(draft->package, "problems", PACKAGE_NATURAL, &problems, err) < 0)
		return -1;
	for (size_t i = 0; i < problems.count; i++)
		if (!problems.items[i].file)
			buffer_printf(&names, "%s%s", names.size ? ", " : "",
				      problems.items[i].name);
	return fail_invalid(err,
			    "this is a whole contest; take one folder of problems/ at a time: %s",
			    names.size ? buffer_text(&names) : "there is none");
}

/* Some contests' archives have put their own system's problem.xml in place of Polygon's. */
#define DESCRIPTIONS "problem.xml.polygon", "problem.xml"

static int import(struct draft *draft, struct error *err)
{
	const char *name = package_first_of(draft->package, "", NAMES(DESCRIPTIONS));
	if (!name && package_find(draft->package, "contest.xml"))
		return refuse_contest(draft, err);
	struct package_file *file = draft_need_file(draft, err, "%s", name ? name : "problem.xml");
	auto_json json_object *root = NULL;
	if (!file || package_read_xml(draft->package, file, &root, err) < 0)
		return -1;
	struct polygon polygon = { .draft = draft,
				   .root = root,
				   .judging = xml_child(root, "judging"),
				   .resources = xml_child(root, "files/resources") };
	return read_problem(&polygon, err);
}

static const char *recognise(const struct package *package, const char *folder)
{
	return package_first_of(package, folder, NAMES(DESCRIPTIONS, "contest.xml"));
}

const struct importer polygon_importer = { "polygon", recognise, import };
