// The constraints that Assert::That takes.
#pragma once

#include "compare.h"
#include "expression.h"

namespace snowhouse_detail
{
template <typename E, typename Test> auto relation(const char *words, const E &expected, Test test)
{
	auto on_content = [test](const auto &actual, const auto &held) -> bool {
		return test(snowhouse_detail::by_content(actual), held);
	};
	return snowhouse_detail::constraint(snowhouse_detail::keep(expected), on_content,
					    Phrase{ words });
}

template <typename Matcher, typename A>
using Matched = decltype(std::declval<Matcher &>().Matches(std::declval<const A &>()));
} // namespace snowhouse_detail

namespace snowhouse
{
// Suites know this one by name, and may give it a Stringizer.
template <typename E> struct EqualsConstraint : Expression<EqualsConstraint<E>> {
	E m_expected;

	template <typename A> bool operator()(const A &actual) const
	{
		return snowhouse_detail::Equal()(actual, m_expected);
	}
	friend std::ostream &operator<<(std::ostream &out, const EqualsConstraint &self)
	{
		return out << "equal to " << snowhouse::Stringize(self.m_expected);
	}
};

template <typename E> auto Equals(const E &expected)
{
	using Kept = decltype(snowhouse_detail::keep(expected));
	return EqualsConstraint<Kept>{ {}, snowhouse_detail::keep(expected) };
}

template <typename E, typename D> auto EqualsWithDelta(const E &expected, const D &delta)
{
	// With unsigned numbers, the subtraction may wrap around.
	auto test = [](const auto &actual, const auto &held) -> bool {
		const auto &[wanted, margin] = held;
		if constexpr (std::is_unsigned_v<decltype(actual - margin)>)
			return wanted <= actual + margin && actual <= wanted + margin;
		else
			return wanted <= actual + margin && wanted >= actual - margin;
	};
	return snowhouse_detail::constraint(
		std::pair<E, D>(expected, delta), test,
		snowhouse_detail::Phrases{ "equal to ", " (+/- ", ")" });
}

// `same` takes an actual element, then an expected one.
template <typename E, typename Same = snowhouse_detail::Equal>
auto EqualsContainer(const E &expected, Same same = {})
{
	return snowhouse_detail::relation("", expected, [same](const auto &actual, auto &held) {
		return std::equal(std::begin(actual), std::end(actual), std::begin(held),
				  std::end(held), same);
	});
}

// `matcher` has a method Matches, or is a predicate.
template <typename Matcher> auto Fulfills(Matcher matcher)
{
	auto test = [](const auto &actual, Matcher held) -> bool {
		using A = std::remove_reference_t<decltype(actual)>;
		if constexpr (snowhouse_detail::allows<snowhouse_detail::Matched, Matcher, A>)
			return held.Matches(actual);
		else
			return held(actual);
	};
	return snowhouse_detail::constraint(matcher, test, snowhouse_detail::Phrase{ "" });
}

#define SNOWHOUSE_RELATION(name, words, holds)                                                  \
	template <typename E> auto name(const E &expected)                                      \
	{                                                                                       \
		return snowhouse_detail::relation(                                              \
			words, expected, [](const auto &actual, auto &held) { return holds; }); \
	}

SNOWHOUSE_RELATION(IsGreaterThan, "greater than ", actual > held)
SNOWHOUSE_RELATION(IsGreaterThanOrEqualTo, "greater than or equal to ", actual >= held)
SNOWHOUSE_RELATION(IsLessThan, "less than ", actual < held)
SNOWHOUSE_RELATION(IsLessThanOrEqualTo, "less than or equal to ", actual <= held)
SNOWHOUSE_RELATION(Contains, "containing ", snowhouse_detail::contains(actual, held))
SNOWHOUSE_RELATION(StartsWith, "starting with ", snowhouse_detail::has_at_end(actual, held, true))
SNOWHOUSE_RELATION(EndsWith, "ending with ", snowhouse_detail::has_at_end(actual, held, false))
SNOWHOUSE_RELATION(HasLength, "of length ", snowhouse_detail::length(actual) == size_t(held))
#undef SNOWHOUSE_RELATION

// These are templates so that no Stringizer is instantiated before a suite can specialise it.
template <typename Size = size_t> auto IsEmpty()
{
	return snowhouse::HasLength(Size(0));
}

template <typename Truth = bool> auto IsTrue()
{
	return snowhouse::Equals(Truth(true));
}

template <typename Truth = bool> auto IsFalse()
{
	return snowhouse::Equals(Truth(false));
}

template <typename Null = std::nullptr_t> auto IsNull()
{
	return snowhouse::Equals(Null());
}
} // namespace snowhouse
