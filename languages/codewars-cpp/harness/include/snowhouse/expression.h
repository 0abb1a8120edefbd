// What a constraint is, and how !, && and || combine them.
#pragma once

#include "stringize.h"

namespace snowhouse
{
// The base of all constraints, a suite's own included. Self tests a value with its operator().
template <typename Self> struct Expression {
};
} // namespace snowhouse

namespace snowhouse_detail
{
// The wording is made only for a failure: an expected value may be large.
template <typename Held, typename Test, typename Wording>
struct Constraint : snowhouse::Expression<Constraint<Held, Test, Wording>> {
	Held held;
	Test test;
	Wording wording;

	template <typename A> bool operator()(const A &actual) const
	{
		return test(actual, held);
	}
	friend std::ostream &operator<<(std::ostream &out, const Constraint &self)
	{
		return out << self.wording(self.held);
	}
};

// `test` takes the actual value and `held`; `wording` takes `held`.
template <typename Held, typename Test, typename Wording>
Constraint<Held, Test, Wording> constraint(Held held, Test test, Wording wording)
{
	return { {}, std::move(held), test, wording };
}

// The usual wording: a phrase, then the expected value.
struct Phrase {
	const char *words;

	template <typename T> [[clang::optnone]] std::string operator()(const T &expected) const
	{
		return words + snowhouse::Stringize(expected);
	}
};

// The wording for two values.
struct Phrases {
	const char *before, *between, *after;

	template <typename Pair> [[clang::optnone]] std::string operator()(const Pair &both) const
	{
		return before + snowhouse::Stringize(both.first) + between +
		       snowhouse::Stringize(both.second) + after;
	}
};

template <typename L, typename R, typename Test>
auto combine(const snowhouse::Expression<L> &left, const char *word,
	     const snowhouse::Expression<R> &right, Test test)
{
	std::pair<L, R> both(static_cast<const L &>(left), static_cast<const R &>(right));
	return snowhouse_detail::constraint(both, test, Phrases{ "(", word, ")" });
}
} // namespace snowhouse_detail

namespace snowhouse
{
template <typename E> auto operator!(const Expression<E> &inner)
{
	auto test = [](const auto &actual, const E &held) { return !held(actual); };
	return snowhouse_detail::constraint(static_cast<const E &>(inner), test,
					    snowhouse_detail::Phrase{ "not " });
}

template <typename L, typename R>
auto operator&&(const Expression<L> &left, const Expression<R> &right)
{
	return snowhouse_detail::combine(left, " and ", right, [](auto &actual, auto &both) {
		return both.first(actual) && both.second(actual);
	});
}

template <typename L, typename R>
auto operator||(const Expression<L> &left, const Expression<R> &right)
{
	return snowhouse_detail::combine(left, " or ", right, [](auto &actual, auto &both) {
		return both.first(actual) || both.second(actual);
	});
}
} // namespace snowhouse
