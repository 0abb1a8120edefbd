#include "report.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>

#include <snowhouse/assertions.h>

// Suites point std::cout elsewhere to capture what a solution prints, and a failure may leave it
// pointing at a dead stream. So this writes to stdout.
void igloo_detail::print_line(const char *tag, const std::string &text)
{
	std::string line = std::string("\n<") + tag + "::>";
	for (char each : text)
		line += each == '\n' ? std::string("<:LF:>") : std::string(1, each);
	line += '\n';
	std::fwrite(line.data(), 1, line.size(), stdout);
	std::fflush(stdout);
}

void igloo_detail::note(const char *event)
{
	const char *path = std::getenv("KATA_REPORT");
	if (std::FILE *report = path ? std::fopen(path, "a") : nullptr) {
		std::fprintf(report, "%s\n", event);
		std::fclose(report);
	}
}

void snowhouse_detail::assertion_passed()
{
	static std::atomic<bool> noted;
	if (!noted.exchange(true))
		igloo_detail::note("passed");
}

void snowhouse_detail::fail(const std::string &expected, const std::string &actual,
			    const std::string &extra)
{
	snowhouse::Assert::Failure("Expected: " + expected + "\nActual: " + actual + "\n" + extra);
}
