// Describe, It and their other names.
#pragma once

#include "registry.h"

// Inside a group, that group's own member hides this.
using IglooSelf = void;

// The harness makes this Plain within the solution, which could otherwise leave the suite out.
#define IGLOO_ONLY Only

#define IGLOO_GROUP(name, mark)                                                                \
	struct name;                                                                           \
	static inline const bool igloo_group_##name =                                          \
		::igloo_detail::add_group<struct name, IglooSelf>(#name,                       \
								  ::igloo_detail::Mark::mark); \
	struct name : ::igloo_detail::IglooGroup<struct name, IglooSelf>

#define IGLOO_TEST(name, mark)                                                                 \
	static void igloo_call_##name()                                                        \
	{                                                                                      \
		igloo_instance().name();                                                       \
	}                                                                                      \
	static inline const bool igloo_test_##name =                                           \
		::igloo_detail::add_test(#name, ::igloo_detail::Mark::mark,                    \
					 &::igloo_detail::slot<IglooSelf>, igloo_call_##name); \
	void name()

#define Describe(name) IGLOO_GROUP(name, Plain)
#define Describe_Only(name) IGLOO_GROUP(name, IGLOO_ONLY)
#define Describe_Skip(name) IGLOO_GROUP(name, Skip)
#define When(name) IGLOO_GROUP(name, Plain)
#define When_Only(name) IGLOO_GROUP(name, IGLOO_ONLY)
#define When_Skip(name) IGLOO_GROUP(name, Skip)

#define It_Only(name) IGLOO_TEST(name, IGLOO_ONLY)
#define It_Skip(name) IGLOO_TEST(name, Skip)
#define Then(name) IGLOO_TEST(name, Plain)
#define Then_Only(name) IGLOO_TEST(name, IGLOO_ONLY)
#define Then_Skip(name) IGLOO_TEST(name, Skip)

// Libraries such as range-v3 have iterator types named It, so in an included file It(...) stays as
// it is. Only at level 0 does the first argument of IGLOO_SECOND become two.
#define It(...) IGLOO_IT_FOR(__INCLUDE_LEVEL__)(__VA_ARGS__)
#define IGLOO_IT_FOR(level) IGLOO_IT_PASTE(level)
#define IGLOO_IT_PASTE(level) IGLOO_SECOND(IGLOO_IT_AT_##level, It, )
#define IGLOO_IT_AT_0 , Then
#define IGLOO_SECOND(...) IGLOO_SECOND_OF(__VA_ARGS__)
#define IGLOO_SECOND_OF(first, second, ...) second
