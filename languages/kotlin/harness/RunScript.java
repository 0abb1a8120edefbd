package squashbox;

import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;

/** {@code RunScript CLASS ARGUMENT...}: runs a compiled Kotlin script, whose body is its constructor. */
public final class RunScript {
    private RunScript() {}

    public static void main(String[] argv) throws Throwable {
        Object arguments = Arrays.copyOfRange(argv, 1, argv.length);
        try {
            Class.forName(argv[0]).getConstructor(String[].class).newInstance(arguments);
        } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
        }
    }
}
