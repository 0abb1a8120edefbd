// What a failed assertion throws.
#pragma once

#include <exception>
#include <string>

namespace snowhouse
{
class AssertionException : public std::exception
{
	std::string message;

      public:
	explicit AssertionException(const std::string &text) : message(text)
	{
	}
	const char *what() const noexcept override
	{
		return message.c_str();
	}
	std::string GetMessage() const
	{
		return message;
	}
};
} // namespace snowhouse
