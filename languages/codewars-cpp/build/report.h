// Result lines for the reader, and events for the supervisor.
#pragma once

#include <string>

namespace igloo_detail
{
void print_line(const char *tag, const std::string &text);
void note(const char *event);
} // namespace igloo_detail
