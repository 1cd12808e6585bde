package tracelode.agent;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.reflect.Method;
import java.tracelode.Options;
import java.tracelode.Probes;
import java.tracelode.Recording;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Sets the recording up before the program starts. */
public final class Agent {
    /** The last of the JDK's own shutdown steps. The program's hooks are an earlier one. */
    private static final int LAST_SHUTDOWN_SLOT = 9;

    private Agent() {
    }

    /** Opens the recording and instruments the classes in scope, now and whenever one is loaded. */
    public static void install(Options options, Instrumentation instrumentation)
        throws IOException, ClassNotFoundException {
        Scope scope = new Scope(options.all("include"), options.all("exclude"), options.all("mute"));
        for (String prefix : scope.impossibleIncludes()) {
            Recording.warn(prefix + " cannot be recorded, because the recorder itself runs on it");
        }
        instrumentation.redefineModule(Object.class.getModule(), Set.of(Probes.class.getModule()), Map.of(),
            Map.of("java.lang", Set.of(Agent.class.getModule())), Set.of(), Map.of());
        long maxRecords = Long.parseLong(options.last("max-records", Long.toString(Long.MAX_VALUE)));
        Recording.open(new File(options.last("out", ".")), maxRecords);
        closeAtExit();

        warmUp();
        Template template = new Template();
        instrumentation.addTransformer(new Transformer(scope, template), true);
        retransformLoaded(instrumentation, scope, template);
    }

    private static void closeAtExit() {
        Runnable close = new Runnable() {
            @Override
            public void run() {
                Recording.close();
            }
        };
        try {
            Class<?> shutdown = Class.forName("java.lang.Shutdown");
            Method add = shutdown.getDeclaredMethod("add", int.class, boolean.class, Runnable.class);
            add.setAccessible(true);
            add.invoke(null, LAST_SHUTDOWN_SLOT, false, close);
        } catch (ReflectiveOperationException e) {
            Runtime.getRuntime().addShutdownHook(new Thread(close, "tracelode-close"));
        }
    }

    /** The JVM shows no transformer the classes that it loads for one, so those are loaded beforehand. */
    private static void warmUp() throws IOException {
        try (InputStream sample = Object.class.getResourceAsStream("/java/util/Collections$SynchronizedMap.class")) {
            new InstrumentedClass(sample.readAllBytes());
        } catch (IllegalArgumentException e) {
            // This ASM is too old for the JDK's own classes. The template reports each one that is asked for.
        }
    }

    /** Repeats until instrumenting has loaded no further class. */
    private static void retransformLoaded(Instrumentation instrumentation, Scope scope, Template template) {
        Set<Class<?>> seen = new HashSet<>();
        List<Class<?>> batch = new ArrayList<>();
        do {
            batch.clear();
            for (Class<?> type : instrumentation.getAllLoadedClasses()) {
                ClassLoader loader = type.getClassLoader();
                String name = type.getName();
                boolean wanted = scope.covers(loader, name) || scope.mutes(loader, name) || Muting.concerns(name);
                if (wanted && instrumentation.isModifiableClass(type) && seen.add(type)) {
                    batch.add(type);
                }
            }
            retransform(instrumentation, batch, template);
        } while (!batch.isEmpty());
    }

    /** The JVM takes a batch whole or not at all, so one that it refuses is halved. */
    private static void retransform(Instrumentation instrumentation, List<Class<?>> batch, Template template) {
        try {
            instrumentation.retransformClasses(batch.toArray(new Class<?>[0]));
        } catch (UnmodifiableClassException | LinkageError | InternalError | RuntimeException e) {
            if (batch.size() > 1) {
                retransform(instrumentation, batch.subList(0, batch.size() / 2), template);
                retransform(instrumentation, batch.subList(batch.size() / 2, batch.size()), template);
            } else {
                template.addUntraced(batch.get(0).getName(), e);
            }
        }
    }
}
