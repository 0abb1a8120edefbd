// How a value appears in a failure's message.
#pragma once

#include <iterator>
#include <sstream>
#include <string>
#include <type_traits>

// Optimising this would take much of a kata's time to compile, and only a failure runs it.
#pragma clang optimize off

namespace snowhouse
{
// A suite may specialise this for any type, so there is no specialisation here to collide with.
template <typename T, typename = void> struct Stringizer {
	static std::string ToString(const T &value);
};

template <typename T> std::string Stringize(const T &value)
{
	return Stringizer<T>::ToString(value);
}
} // namespace snowhouse

namespace snowhouse_detail
{
template <typename T>
using Streamed = decltype(std::declval<std::ostream &>() << std::declval<const T &>());
template <typename T> using Iterator = decltype(std::begin(std::declval<const T &>()));
template <typename T> using Element = typename std::iterator_traits<Iterator<T>>::value_type;

// Whether Use<T...> is well formed.
template <typename, template <typename...> class Use, typename... T> constexpr bool detect = false;
template <template <typename...> class Use, typename... T>
constexpr bool detect<std::void_t<Use<T...>>, Use, T...> = true;
template <template <typename...> class Use, typename... T>
constexpr bool allows = detect<void, Use, T...>;

template <typename T>
constexpr bool is_c_string =
	std::is_same_v<std::decay_t<T>, char *> || std::is_same_v<std::decay_t<T>, const char *>;

template <typename T> std::string list(const T &container)
{
	std::string text;
	for (const auto &each : container)
		text += (text.empty() ? " " : ", ") + snowhouse::Stringize<Element<T>>(each);
	return "[" + text + " ]";
}
} // namespace snowhouse_detail

template <typename T, typename Unused>
std::string snowhouse::Stringizer<T, Unused>::ToString(const T &value)
{
	using namespace snowhouse_detail;
	if constexpr (is_c_string<T>) {
		const char *text = value;
		return text ? text : "nullptr";
	} else if constexpr (allows<Streamed, T> && !std::is_array_v<T>) {
		std::ostringstream out;
		out << std::boolalpha << value;
		return out.str();
	} else if constexpr (allows<Element, T>) {
		return snowhouse_detail::list(value);
	} else {
		return "[unsupported type]";
	}
}

#pragma clang optimize on
