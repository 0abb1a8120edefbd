// Runs the registered tests, in the order in which they were written.
#include <igloo/igloo_alt.h>

#include "report.h"

namespace igloo_detail
{
namespace
{
struct Test {
	const char *name;
	Mark mark;
	void (*body)();
};

struct Group {
	const char *name = "";
	Mark mark = Mark::Plain;
	GroupType type = {};
	std::vector<Test> tests;
	std::vector<Group *> children;
};

// The registrations may come before this file's own static objects are made.
Group &group_at(Slot *identity)
{
	static std::map<Slot *, Group> groups;
	return groups[identity];
}

bool main_has_started, tests_have_run;
int failures;

// Reports whatever the step throws, and returns whether it threw nothing.
template <typename Step> bool attempt(Step step)
{
	try {
		step();
		return true;
	} catch (const snowhouse::AssertionException &failure) {
		print_line("FAILED", failure.what());
	} catch (const std::exception &error) {
		print_line("ERROR", std::string("Unexpected exception: ") + error.what());
	} catch (...) {
		print_line("ERROR", "Unexpected exception of an unknown type");
	}
	note("failed");
	return false;
}

// Each test gets a new instance of its group and of those around it, the outermost first.
bool run_within(const std::vector<Group *> &path, size_t depth, const Test &test)
{
	if (depth == path.size())
		return attempt(test.body);
	const GroupType &type = path[depth]->type;
	std::unique_ptr<IglooInstance> instance;
	if (!attempt([&] { instance.reset(*type.slot = type.create()); }))
		return false;
	bool passed = attempt([&] { instance->SetUp(); }) && run_within(path, depth + 1, test);
	return attempt([&] { instance->TearDown(); }) && passed;
}

void run_test(const std::vector<Group *> &path, const Test &test)
{
	print_line("IT", test.name);
	if (run_within(path, 0, test)) {
		print_line("PASSED", "Test Passed");
		snowhouse_detail::assertion_passed();
	} else {
		failures++;
	}
	print_line("COMPLETEDIN", "");
}

bool holds_only(const Group &group)
{
	auto is_only = [](const Test &test) { return test.mark == Mark::Only; };
	auto has_only = [](Group *child) {
		return child->mark == Mark::Only ||
		       (child->mark == Mark::Plain && holds_only(*child));
	};
	return std::any_of(group.tests.begin(), group.tests.end(), is_only) ||
	       std::any_of(group.children.begin(), group.children.end(), has_only);
}

void run_group(std::vector<Group *> path, Group &group);

// Where something is marked Only, its neighbours are left out.
void run_members(const std::vector<Group *> &path, const Group &group)
{
	Mark wanted = holds_only(group) ? Mark::Only : Mark::Plain;
	for (const Test &test : group.tests)
		if (test.mark == wanted)
			run_test(path, test);
	for (Group *child : group.children)
		if (child->mark == wanted || (child->mark == Mark::Plain && holds_only(*child)))
			run_group(path, *child);
}

void run_group(std::vector<Group *> path, Group &group)
{
	path.push_back(&group);
	print_line("DESCRIBE", group.name);
	if (attempt(group.type.set_up_all))
		run_members(path, group);
	else
		failures++;
	failures += !attempt(group.type.tear_down_all);
	print_line("COMPLETEDIN", "");
}
} // namespace

bool add_group(const char *name, Mark mark, GroupType type)
{
	Group &group = group_at(type.slot);
	group.name = name;
	group.mark = mark;
	group.type = type;
	group_at(type.parent).children.push_back(&group);
	return true;
}

bool add_test(const char *name, Mark mark, Slot *group, void (*body)())
{
	group_at(group).tests.push_back({ name, mark, body });
	return true;
}
} // namespace igloo_detail

using namespace igloo_detail;

int igloo::TestRunner::RunAllTests(int, const char *const *)
{
	// Before main, the suite has yet to register.
	if (!main_has_started)
		return 0;
	tests_have_run = true;
	failures = 0;
	run_members({}, group_at(&slot<void>));
	// A suite's main may go on to call exit.
	if (!group_at(&slot<void>).children.empty())
		note("finished");
	return failures;
}

extern "C" int __real_main(int count, char **arguments);

// The linker puts this around main, so the tests run whether or not main runs them.
extern "C" int __wrap_main(int count, char **arguments)
{
	main_has_started = true;
	int status = 0;
	if (!attempt([&] { status = __real_main(count, arguments); }))
		return 1;
	if (!tests_have_run)
		igloo::TestRunner::RunAllTests();
	note("finished");
	return status != 0 || failures != 0;
}
