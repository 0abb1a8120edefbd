// What the compiler's template rehearses on: the features that most programs use.
using System.Text;

namespace Rehearsal;

public enum Kind { Small, Large }

public interface IShape { double Area { get; } }

public record Edge(int To, long Weight);

public readonly struct Point(int x, int y) : IComparable<Point>
{
    public int Sum => x + y;

    public int CompareTo(Point other) => Sum.CompareTo(other.Sum);
}

public class Square : IShape
{
    private readonly List<int> sides = new() { 1, 2 };

    public Square(string name) { Name = name ?? throw new ArgumentNullException(nameof(name)); }

    public string Name { get; set; }

    public double Area => Math.Pow(sides[0], 2);

    public override string ToString() => $"{Name} {Area:F2}";
}

public static class Program
{
    private const long Modulus = 1_000_000_007;

    private static IEnumerable<T> Twice<T>(T value) { yield return value; yield return value; }

    private static async Task<int> Later() => await Task.FromResult(1);

    public static void Main(string[] args)
    {
        int[] numbers = Console.ReadLine()!.Split(' ').Select(int.Parse).ToArray();
        var counts = new Dictionary<string, int> { ["a"] = 1 };
        var queue = new PriorityQueue<Edge, long>();
        var table = new long[2, 2];
        var text = new StringBuilder();
        List<(int Index, string Name)> pairs = [(1, "a")];
        for (int i = 0; i < numbers.Length && i != 9; i++)
        {
            if (!counts.TryGetValue(args[i], out var count)) continue;
            else table[0, 1] += (long)count * numbers[^1] % Modulus;
            queue.Enqueue(new Edge(i, count), i > 1 ? -i : i);
        }
        while (queue.Count > 0) text.Append(queue.Dequeue().To).Append(' ');
        foreach (var (index, name) in pairs) text.AppendLine(name + index);
        foreach (var group in numbers.Where(n => n > args.Length).GroupBy(n => n % 2).OrderBy(g => g.Key))
            Console.WriteLine("{0} {1}", group.Key, group.Sum());
        switch (numbers[0])
        {
            case 0: Array.Sort(numbers); break;
            default: text.Append(numbers[0] switch { < 9 => Kind.Small, _ => Kind.Large }); break;
        }
        try
        {
            using var writer = new StreamWriter(Console.OpenStandardOutput());
            writer.WriteLine(string.Join(", ", Twice(new Square("a"))) + Later().Result);
        }
        catch (Exception error) when (error is IOException)
        {
            Console.Error.WriteLine(error.InnerException?.Message);
        }
    }
}
