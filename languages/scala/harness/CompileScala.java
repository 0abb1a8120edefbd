package squashbox;

import dotty.tools.dotc.Main;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The compile stage for Scala: scalac's arguments, the entry first. */
public final class CompileScala {
    private static final String LIBRARIES = "/opt/scala/scala-library.jar:/opt/scala/scala3-library_3.jar";

    private CompileScala() {}

    public static void main(String[] argv) throws IOException {
        String classPath = Program.classPath(LIBRARIES);
        Files.createDirectories(Path.of(Program.CLASSES));
        List<String> arguments = new ArrayList<>(
                List.of("-color:never", "-classpath", classPath, "-d", Program.CLASSES));
        arguments.addAll(List.of(argv));
        if (Main.process(arguments.toArray(new String[0])).hasErrors()) {
            System.exit(1);
        }
        Program.writeArguments(classPath, Program.mainClass(argv[0]));
    }
}
