// For a suite that has no main of its own. The runner starts the tests when main has not.
[[gnu::weak]] int main()
{
	return 0;
}
