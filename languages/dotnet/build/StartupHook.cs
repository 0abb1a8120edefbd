// The compiler's template. .NET runs this before csc's Main, and it never returns. Nearly all of a
// compile goes into loading and translating the compiler itself, so it compiles some samples, and
// then forks into boxes. docs/internals/warm-start.md has the protocol.
#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading.Tasks;
using Microsoft.Win32.SafeHandles;

internal static class StartupHook
{
    private const string HeapVariable = "DOTNET_GCHeapHardLimit=";
    // In less, the template's own objects could decide whether a compile fits.
    private const ulong LeastHeapBytes = 96 << 20;

    private static readonly string[] Command = ["dotnet", "/opt/dotnet/csc/csc.dll"];
    // Other options could load a caller's code, or read stdin.
    private static readonly string[] PlainOptions =
    [
        "-noconfig", "-nologo", "-nostdlib", "-utf8output", "-parallel-", "-out:", "-lib:", "-optimize", "-unsafe",
        "-checked", "-deterministic", "-define:", "-d:", "-nullable", "-langversion:", "-main:", "-nowarn:", "-warn",
    ];
    private static readonly string[] OwnOptionFiles = ["@/opt/harness/csc.rsp", "@/opt/dotnet/references.rsp"];
    private static readonly string[] InertVariables = ["HOME=", "PISTON_LANGUAGE=", HeapVariable];
    private static readonly string[] TemplateVariables = ["LD_PRELOAD=", "DOTNET_STARTUP_HOOKS=", "DOTNET_TC_"];
    private static readonly HashSet<string> UsualVariables = Environment.GetEnvironmentVariables()
        .Cast<DictionaryEntry>().Select(entry => $"{entry.Key}={entry.Value}")
        .Where(variable => IsSignificant(variable) && !BeginsWithAny(variable, TemplateVariables)).ToHashSet();

    public static void Initialize()
    {
        InlineScheduler.Install();
        GC.WaitForPendingFinalizers();
        Native.one_thread_stop_other();
        foreach (string sample in Directory.GetFiles("/opt/harness/rehearsals").Order())
            Compile(["-noconfig", OwnOptionFiles[0], "-out:/tmp/rehearsal.dll", sample]);
        GC.Collect();

        Native.template_fork_into_boxes();
        int count = Native.template_await_job();
        Native.one_thread_begin_job();
        try
        {
            Serve(count);
        }
        catch (Exception)
        {
            // A cold compiler meets the same fault, and reports it in its own way.
        }
        Native.template_start_cold();
    }

    // Returns, having printed nothing, if the job must start cold.
    private static void Serve(int count)
    {
        string[] texts = ReadJobTexts()[1..^1];
        string[] arguments = texts[Command.Length..count], variables = texts[count..];
        if (!texts.Take(Command.Length).SequenceEqual(Command) || !arguments.All(IsPlainArgument)
            || !UsualVariables.SetEquals(variables.Where(IsSignificant))
            || !LimitHeap(variables.Single(variable => Begins(variable, HeapVariable))[HeapVariable.Length..]))
            return;
        var (code, messages) = Compile(arguments);
        using (var output = new FileStream(new SafeFileHandle(1, ownsHandle: false), FileAccess.Write, 0))
            output.Write(Encoding.UTF8.GetBytes(messages));
        Native._exit(code);
    }

    private static unsafe string[] ReadJobTexts() =>
        new UTF8Encoding(false, throwOnInvalidBytes: true)
            .GetString(Native.template_job_texts(), Native.template_job_size()).Split('\0');

    private static bool Begins(string text, string start) => text.StartsWith(start, StringComparison.Ordinal);

    private static bool BeginsWithAny(string text, string[] starts) => starts.Any(start => Begins(text, start));

    private static bool IsPlainArgument(string argument) =>
        char.IsLetterOrDigit(argument.FirstOrDefault()) || OwnOptionFiles.Contains(argument)
        || BeginsWithAny(argument, PlainOptions);

    private static bool IsSignificant(string variable) => !BeginsWithAny(variable, InertVariables);

    private static bool LimitHeap(string hexadecimal)
    {
        ulong bytes = Convert.ToUInt64(hexadecimal, 16);
        if (bytes < LeastHeapBytes)
            return false;
        AppContext.SetData("GCHeapHardLimit", bytes);
        GC.RefreshMemoryLimit();
        return true;
    }

    private static (int Code, string Messages) Compile(string[] arguments)
    {
        var messages = new StringWriter();
        Console.SetOut(messages);
        object code = Assembly.GetEntryAssembly()!.EntryPoint!.Invoke(null, [arguments])!;
        return ((int)code, messages.ToString());
    }

    // Even with -parallel-, csc gives the checksums of its sources to the thread pool.
    private sealed class InlineScheduler : TaskScheduler
    {
        public static void Install()
        {
            _ = Default;
            DefaultField(null) = new InlineScheduler();
        }

        [UnsafeAccessor(UnsafeAccessorKind.StaticField, Name = "s_defaultTaskScheduler")]
        private static extern ref TaskScheduler DefaultField(TaskScheduler? type);

        protected override void QueueTask(Task task) => TryExecuteTask(task);

        protected override bool TryExecuteTaskInline(Task task, bool wasQueued) => TryExecuteTask(task);

        protected override IEnumerable<Task> GetScheduledTasks() => [];
    }

    private static unsafe class Native
    {
        private const string Fork = "/opt/harness/template-fork.so", Threads = "/opt/harness/one-thread.so";

        [DllImport(Fork)] public static extern void template_fork_into_boxes();
        [DllImport(Fork)] public static extern int template_await_job();
        [DllImport(Fork)] public static extern byte* template_job_texts();
        [DllImport(Fork)] public static extern int template_job_size();
        [DllImport(Fork)] public static extern void template_start_cold();
        [DllImport(Threads)] public static extern void one_thread_stop_other();
        [DllImport(Threads)] public static extern void one_thread_begin_job();
        [DllImport("libc.so.6")] public static extern void _exit(int code);
    }
}
