// What a suite's own main calls.
#pragma once

namespace igloo
{
// The output is always Codewars' result lines, so these choose nothing.
struct NullTestResultsOutput {
};
struct DefaultTestResultsOutput : NullTestResultsOutput {
};
struct CodewarsTestListener {
};

struct TestRunner {
	explicit TestRunner(const NullTestResultsOutput &)
	{
	}
	void AddListener(CodewarsTestListener *)
	{
	}
	// Both return the number of tests that failed.
	int Run()
	{
		return RunAllTests();
	}
	static int RunAllTests(int count = 0, const char *const *arguments = nullptr);
};
} // namespace igloo
