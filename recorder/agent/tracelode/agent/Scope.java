package tracelode.agent;

import java.util.ArrayList;
import java.util.List;

/** Which classes are recorded. All names and prefixes are dotted. */
final class Scope {
    /** What the probes, the writer and the JVM's support for agents run on before they can mute a thread. */
    private static final String[] IMPOSSIBLE = {
        "java.lang.", "java.tracelode.", "jdk.internal.misc.Unsafe", "jdk.internal.module.Modules", "jdk.internal.ref.",
        "jdk.internal.reflect.", "jdk.internal.vm.", "sun.instrument.",
    };

    private final String[] includes;
    private final String[] excludes;
    private final String[] muted;

    Scope(List<String> includes, List<String> excludes, List<String> muted) {
        this.includes = includes.toArray(new String[0]);
        this.excludes = excludes.toArray(new String[0]);
        this.muted = muted.toArray(new String[0]);
    }

    /** Whether nothing is to be recorded while a method of the class runs. */
    boolean mutes(ClassLoader loader, String className) {
        return loader != Scope.class.getClassLoader() && startsWithAny(className, muted)
            && !startsWithAny(className, IMPOSSIBLE);
    }

    boolean covers(ClassLoader loader, String className) {
        return loader != Scope.class.getClassLoader() && startsWithAny(className, includes)
            && !startsWithAny(className, excludes) && !startsWithAny(className, IMPOSSIBLE);
    }

    /** The included prefixes that name nothing but classes that are never recorded. */
    List<String> impossibleIncludes() {
        List<String> impossible = new ArrayList<>();
        for (String prefix : includes) {
            if (startsWithAny(prefix + ".", IMPOSSIBLE)) {
                impossible.add(prefix);
            }
        }
        return impossible;
    }

    private static boolean startsWithAny(String name, String[] prefixes) {
        for (String prefix : prefixes) {
            if (name.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }
}
