package squashbox;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jetbrains.kotlin.cli.common.ExitCode;
import org.jetbrains.kotlin.cli.jvm.K2JVMCompiler;

/** The compile stage for Kotlin programs and scripts: kotlinc's arguments, the entry first. */
public final class CompileKotlin {
    private static final String LIBRARIES = "/opt/kotlin/lib/kotlin-stdlib.jar"
            + ":/opt/kotlin/lib/kotlin-script-runtime.jar"
            + ":/opt/kotlin/lib/kotlin-reflect.jar"
            + ":/opt/kotlin/lib/kotlin-test.jar"
            + ":/opt/kotlin/lib/kotlinx-coroutines-core-jvm.jar";
    private static final String SCRIPT_TEMPLATE = "kotlin.script.templates.standard.ScriptTemplateWithArgs";

    private CompileKotlin() {}

    public static void main(String[] argv) throws IOException {
        String classPath = Program.classPath(LIBRARIES);
        List<String> arguments = new ArrayList<>(List.of("-kotlin-home", "/opt/kotlin", "-no-stdlib",
                "-jvm-target", "21", "-cp", classPath, "-d", Program.CLASSES));
        arguments.addAll(List.of(argv));
        ExitCode result = new K2JVMCompiler().exec(System.err, arguments.toArray(new String[0]));
        if (result != ExitCode.OK) {
            System.exit(result.getCode());
        }
        if (argv[0].endsWith(".kts")) {
            String script = Program.subclassOf(SCRIPT_TEMPLATE).orElseThrow();
            Program.writeArguments(classPath + ":/opt/jvm/harness.jar", RunScript.class.getName(), script);
        } else {
            Program.writeArguments(classPath, Program.mainClass(argv[0]));
        }
        // The compiler may leave threads behind.
        System.exit(0);
    }
}
