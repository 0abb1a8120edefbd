package squashbox.start;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.net.URL;
import java.util.Collection;
import java.util.List;
import sun.misc.Unsafe;

/**
 * The JVM's side of docs/internals/head-start.md.
 *
 * <p>Reflection draws identity hash codes from the sequence that the program draws from later. So all of
 * it happens as this class is initialized, which {@link #prepare} has a cold start do too.
 */
public final class HeadStart {
    private static final int LINK_NUMBER = 99;
    private static final FileDescriptor LINK = new FileDescriptor();
    private static final List<Collection<URL>> CLASS_PATH_LISTS;

    // Opening java.base on the command line would be visible, and would slow the JVM's start.
    static {
        try {
            Unsafe unsafe = (Unsafe) MethodHandles.privateLookupIn(Unsafe.class, MethodHandles.lookup())
                    .findStaticGetter(Unsafe.class, "theUnsafe", Unsafe.class).invokeExact();
            unsafe.putInt(LINK, unsafe.objectFieldOffset(FileDescriptor.class.getDeclaredField("fd")), LINK_NUMBER);
            ClassLoader loader = ClassLoader.getSystemClassLoader();
            Object classPath = read(unsafe, loader, loader.getClass().getSuperclass(), "ucp");
            CLASS_PATH_LISTS = List.of(
                    read(unsafe, classPath, classPath.getClass(), "path"),
                    read(unsafe, classPath, classPath.getClass(), "unopenedUrls"));
        } catch (Throwable failure) {
            throw new ExceptionInInitializerError(failure);
        }
    }

    private HeadStart() {}

    /** Draws the identity hash codes that waiting for a job would. Loading a library takes the thread's. */
    static void prepare() {
        Thread.currentThread().hashCode();
    }

    /** Returns once the job's files and streams are there. The caller then takes or declines it. */
    public static void awaitJob() {
        System.load("/opt/harness/await_job.so");
    }

    public static void take() throws IOException {
        new FileOutputStream(LINK).close();
    }

    /** Does not return, since the box is then ended. */
    static void decline() throws IOException {
        new FileOutputStream(LINK).write(0);
        Runtime.getRuntime().halt(1);
    }

    /** The JVM took this entry of the class path for a jar, since there was no such folder yet. */
    @SuppressWarnings("deprecation") // the class loader makes its own with this constructor
    static void markAsFolder(String entry) throws IOException {
        URL folder = new URL("file", "", entry + "/");
        for (Collection<URL> list : CLASS_PATH_LISTS) {
            URL[] urls = list.toArray(new URL[0]);
            list.clear();
            for (URL url : urls) {
                list.add(url.getFile().equals(entry) ? folder : url);
            }
        }
    }

    @SuppressWarnings({"deprecation", "unchecked"})
    private static <T> T read(Unsafe unsafe, Object object, Class<?> owner, String field) throws NoSuchFieldException {
        return (T) unsafe.getObject(object, unsafe.objectFieldOffset(owner.getDeclaredField(field)));
    }
}
