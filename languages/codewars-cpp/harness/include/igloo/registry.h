// The tree of groups and tests, which the macros fill before main starts.
#pragma once

#include <type_traits>

namespace igloo_detail
{
enum class Mark {
	Plain,
	Only,
	Skip
};

// What the runner needs of any group's instance. A suite's code is written inside classes derived
// from this, where every name here hides one of the solution's; hence the prefixes.
struct IglooInstance {
	virtual ~IglooInstance() = default;
	virtual void SetUp()
	{
	}
	virtual void TearDown()
	{
	}
	static void SetUpContext()
	{
	}
	static void TearDownContext()
	{
	}
};

// A group's identity is the address of this, which points to its instance while a test runs.
using Slot = IglooInstance *;
template <typename Group> inline Slot slot;

struct GroupType {
	Slot *slot, *parent;
	IglooInstance *(*create)();
	void (*set_up_all)(), (*tear_down_all)();
};

bool add_group(const char *name, Mark mark, GroupType type);
bool add_test(const char *name, Mark mark, Slot *group, void (*body)());

template <typename Self, typename Outer> struct IglooGroup : IglooInstance {
	using IglooSelf = Self;

	static Self &igloo_instance()
	{
		return static_cast<Self &>(*slot<Self>);
	}
	template <typename Group = Outer> static Group &Parent()
	{
		return static_cast<Group &>(*slot<Group>);
	}
	template <typename Group = Outer> static auto &Root()
	{
		if constexpr (std::is_void_v<Group>)
			return igloo_instance();
		else
			return Group::Root();
	}
};

// The group is still incomplete where this is called, but not where it is instantiated.
template <typename Group, typename Outer> bool add_group(const char *name, Mark mark)
{
	auto create = []() -> IglooInstance * { return new Group(); };
	return add_group(name, mark,
			 { &slot<Group>, &slot<Outer>, create, [] { Group::SetUpContext(); },
			   [] { Group::TearDownContext(); } });
}
} // namespace igloo_detail
