package java.tracelode;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** The entry point. It loads the instrumenter and its ASM where the program cannot see them. */
public final class Premain {
    private static final String CLASS_SUFFIX = ".class";

    private Premain() {
    }

    /** Starts the recording, or says why it cannot and lets the program run without. */
    public static void premain(String arguments, Instrumentation instrumentation) {
        ThreadLog log = Threads.currentLog();
        log.muted = true;
        try {
            Options options = new Options(arguments);
            isolatedLoader(options.all("jar"))
                .loadClass("tracelode.agent.Agent")
                .getMethod("install", Options.class, Instrumentation.class)
                .invoke(null, options, instrumentation);
        } catch (InvocationTargetException e) {
            Recording.fail(e.getCause());
        } catch (IOException | ReflectiveOperationException | RuntimeException | LinkageError e) {
            Recording.fail(e);
        } finally {
            log.muted = false;
        }
    }

    /** Loads every class at once: reading a jar later, in the middle of another class's loading, could deadlock. */
    private static ClassLoader isolatedLoader(List<String> jars) throws IOException, ClassNotFoundException {
        List<URL> urls = new ArrayList<>();
        for (String jar : jars) {
            urls.add(new File(jar).toURI().toURL());
        }
        try (URLClassLoader loader = new URLClassLoader(urls.toArray(new URL[0]), null)) {
            for (String jar : jars) {
                for (String name : classNames(jar)) {
                    Class.forName(name, true, loader);
                }
            }
            return loader;
        }
    }

    private static List<String> classNames(String jar) throws IOException {
        List<String> names = new ArrayList<>();
        try (ZipFile zip = new ZipFile(jar)) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                String path = entry.getName();
                // No class has a hyphen in its name, but module-info and META-INF do.
                if (path.endsWith(CLASS_SUFFIX) && !path.contains("-")) {
                    names.add(path.substring(0, path.length() - CLASS_SUFFIX.length()).replace('/', '.'));
                }
            }
        }
        return names;
    }
}
