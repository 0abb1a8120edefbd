// Is() and Has(), which chain constraints into a sentence. Not binds tighter than And, and And than
// Or. A quantifier applies all the rest of the sentence to each element, or each line of a text.
#pragma once

#include <cstdint>
#include <tuple>
#include <utility>

#include "constraints.h"

namespace snowhouse_detail
{
enum class Connective {
	Not,
	And,
	Or
};

struct Quantifier {
	std::string words;
	size_t least, most;
	bool needs_all = false;
};

// The value of a sentence, as far as it has been read.
struct Reading {
	bool earlier_alternative = false, alternative = true, negates = false;

	Reading after(Connective word) const
	{
		if (word == Connective::Or)
			return { value(), true, false };
		return { earlier_alternative, alternative, negates != (word == Connective::Not) };
	}
	Reading after(bool holds) const
	{
		return { earlier_alternative, alternative && holds != negates, false };
	}
	bool value() const
	{
		return earlier_alternative || alternative;
	}
};

template <typename T> decltype(auto) elements(const T &value)
{
	if constexpr (is_c_string<T> || is_text<T>) {
		std::vector<std::string> lines;
		std::istringstream text{ std::string(snowhouse_detail::by_content(value)) };
		for (std::string line; std::getline(text, line);)
			lines.push_back(line.substr(0, line.find_last_not_of('\r') + 1));
		return lines;
	} else {
		return value;
	}
}

template <typename Step> [[clang::optnone]] std::string wording(const Step &step)
{
	if constexpr (std::is_same_v<Step, Connective>)
		return step == Connective::Not ? "not" : step == Connective::And ? "and" : "or";
	else if constexpr (std::is_same_v<Step, Quantifier>)
		return step.words;
	else
		return snowhouse::Stringize(step);
}

template <typename... Steps> class Sentence : public snowhouse::Expression<Sentence<Steps...>>
{
	std::tuple<Steps...> steps;

	template <typename Step> Sentence<Steps..., Step> then(Step step) const
	{
		auto extend = [&](const Steps &...all) {
			return Sentence<Steps..., Step>(all..., step);
		};
		return std::apply(extend, steps);
	}

	template <size_t at, typename A> bool read(const A &actual, Reading reading) const
	{
		static_assert(at < sizeof...(Steps),
			      "a fluent expression must end in a constraint");
		const auto &step = std::get<at>(steps);
		using Step = std::decay_t<decltype(step)>;
		if constexpr (std::is_same_v<Step, Connective>)
			return read<at + 1>(actual, reading.after(step));
		else if constexpr (std::is_same_v<Step, Quantifier>)
			return reading.after(quantify<at + 1>(step, actual)).value();
		else if constexpr (at + 1 < sizeof...(Steps))
			return read<at + 1>(actual, reading.after(step(actual)));
		else
			return reading.after(step(actual)).value();
	}

	template <size_t at, typename A>
	bool quantify(const Quantifier &rule, const A &actual) const
	{
		size_t matching = 0, others = 0;
		for (const auto &each : snowhouse_detail::elements(actual))
			++(read<at>(each, {}) ? matching : others);
		return matching >= rule.least && matching <= rule.most &&
		       !(rule.needs_all && others);
	}

	auto counted(const char *words, size_t count, size_t least, size_t most) const
	{
		return then(Quantifier{ words + std::to_string(count), least, most });
	}

      public:
	explicit Sentence(const Steps &...all) : steps(all...)
	{
	}

	template <typename A> bool operator()(const A &actual) const
	{
		return read<0>(actual, {});
	}

	friend std::ostream &operator<<(std::ostream &out, const Sentence &self)
	{
		const char *space = "";
		auto print = [&](const Steps &...all) {
			((out << std::exchange(space, " ") << snowhouse_detail::wording(all)), ...);
		};
		std::apply(print, self.steps);
		return out;
	}

	// clang-format off
	auto Not() const { return then(Connective::Not); }
	auto And() const { return then(Connective::And); }
	auto Or() const { return then(Connective::Or); }

	auto All() const { return then(Quantifier{ "all", 0, SIZE_MAX, true }); }
	auto None() const { return then(Quantifier{ "none", 0, 0 }); }
	auto AtLeast(size_t count) const { return counted("at least ", count, count, SIZE_MAX); }
	auto AtMost(size_t count) const { return counted("at most ", count, 0, count); }
	auto Exactly(size_t count) const { return counted("exactly ", count, count, count); }

	auto True() const { return then(snowhouse::IsTrue()); }
	auto False() const { return then(snowhouse::IsFalse()); }
	auto Null() const { return then(snowhouse::IsNull()); }
	auto Empty() const { return then(snowhouse::IsEmpty()); }
	// clang-format on

#define SNOWHOUSE_FLUENT(name, plain)                                                            \
	template <typename E, typename... More> auto name(const E &expected, More... more) const \
	{                                                                                        \
		return then(snowhouse::plain(expected, more...));                                \
	}

	SNOWHOUSE_FLUENT(EqualTo, Equals)
	SNOWHOUSE_FLUENT(EqualToWithDelta, EqualsWithDelta)
	SNOWHOUSE_FLUENT(EqualToContainer, EqualsContainer)
	SNOWHOUSE_FLUENT(GreaterThan, IsGreaterThan)
	SNOWHOUSE_FLUENT(GreaterThanOrEqualTo, IsGreaterThanOrEqualTo)
	SNOWHOUSE_FLUENT(LessThan, IsLessThan)
	SNOWHOUSE_FLUENT(LessThanOrEqualTo, IsLessThanOrEqualTo)
	SNOWHOUSE_FLUENT(Containing, Contains)
	SNOWHOUSE_FLUENT(StartingWith, StartsWith)
	SNOWHOUSE_FLUENT(EndingWith, EndsWith)
	SNOWHOUSE_FLUENT(OfLength, HasLength)
	SNOWHOUSE_FLUENT(Fulfilling, Fulfills)
#undef SNOWHOUSE_FLUENT
};
} // namespace snowhouse_detail

namespace snowhouse
{
inline snowhouse_detail::Sentence<> Is()
{
	return snowhouse_detail::Sentence<>();
}

inline snowhouse_detail::Sentence<> Has()
{
	return Is();
}
} // namespace snowhouse
