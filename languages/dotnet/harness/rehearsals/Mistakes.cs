// What the compiler's template rehearses on: the usual errors and warnings.
int unused;
string text = null;
int number = "one";
Console.WriteLine(missing + text.Length + number.Missing);
Math.Max("a", 1, 2);
new List<int>().Add("a");
Unknown thing = new();

static int Choose(int value)
{
    int unset;
    if (value > 0) return unset;
}
