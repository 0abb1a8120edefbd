// Assert::That and the macros.
#pragma once

#include "exception.h"
#include "stringize.h"

namespace snowhouse_detail
{
// Tells the runner, for the sake of a suite that asserts outside any It.
void assertion_passed();

template <typename Message> std::string text_of(const Message &message)
{
	if constexpr (std::is_invocable_v<Message &>)
		return std::decay_t<Message>(message)();
	else
		return message;
}

[[noreturn]] void fail(const std::string &expected, const std::string &actual,
		       const std::string &extra);

// Kept apart from the test, so that the optimiser spends no time on it.
template <typename A, typename C, typename Message>
[[noreturn, clang::optnone]] void explain(const A &actual, const C &constraint,
					  const Message &message)
{
	snowhouse_detail::fail(snowhouse::Stringize(constraint), snowhouse::Stringize(actual),
			       snowhouse_detail::text_of(message));
}

template <typename Wanted> inline thread_local std::exception_ptr last_exception;

// Call this while handling what the expression threw, or with `threw` false.
template <typename Wanted> void check_thrown(bool threw, const char *wanted)
{
	const char *instead = "no exception";
	try {
		if (threw)
			throw;
	} catch (const Wanted &) {
		last_exception<Wanted> = std::current_exception();
		return assertion_passed();
	} catch (...) {
		instead = "an exception of another type";
	}
	fail(std::string(wanted) + " to be thrown", instead, "");
}
} // namespace snowhouse_detail

namespace snowhouse
{
struct ExtraMessage {
	std::string text;

	ExtraMessage(const std::string &message = "") : text(message)
	{
	}
	std::string operator()() const
	{
		return text;
	}
};

inline std::string EmptyMessage()
{
	return "";
}

struct Assert {
	// `message` is a callable that gives text, and is called only on failure. A file and a line
	// may follow, which no message shows.
	template <typename A, typename C, typename Message = const char *, typename... Place,
		  typename = std::enable_if_t<std::is_invocable_v<const C &, const A &>>>
	static void That(const A &actual, const C &constraint, const Message &message = "",
			 Place...)
	{
		if (!constraint(actual))
			snowhouse_detail::explain(actual, constraint, message);
		snowhouse_detail::assertion_passed();
	}

	template <typename Message = ExtraMessage,
		  typename = std::enable_if_t<std::is_invocable_v<Message &>>>
	static void That(bool actual, const Message &message = {})
	{
		if (!actual)
			snowhouse_detail::fail("true", "false", snowhouse_detail::text_of(message));
		snowhouse_detail::assertion_passed();
	}

	[[noreturn]] static void Failure(const std::string &message)
	{
		throw AssertionException(message);
	}
};

// What the latest AssertThrows for this type caught.
template <typename Wanted> Wanted &LastException()
{
	try {
		if (snowhouse_detail::last_exception<Wanted>)
			std::rethrow_exception(snowhouse_detail::last_exception<Wanted>);
	} catch (Wanted &caught) {
		return caught;
	}
	Assert::Failure("No exception of that type has been caught.");
}
} // namespace snowhouse

#define AssertThat(...) ::snowhouse::Assert::That(__VA_ARGS__)

// A block, since suites use it with and without a semicolon.
#define AssertThrows(Wanted, ...)                                                 \
	{                                                                         \
		bool snowhouse_threw = false;                                     \
		try {                                                             \
			__VA_ARGS__;                                              \
		} catch (...) {                                                   \
			snowhouse_threw = true;                                   \
			::snowhouse_detail::check_thrown<Wanted>(true, #Wanted);  \
		}                                                                 \
		if (!snowhouse_threw)                                             \
			::snowhouse_detail::check_thrown<Wanted>(false, #Wanted); \
	}
