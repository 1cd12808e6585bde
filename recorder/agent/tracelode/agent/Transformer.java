package tracelode.agent;

import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.tracelode.Recording;
import java.tracelode.ThreadLog;
import java.tracelode.Threads;

/** Takes each class that the JVM loads, and gives back its instrumented form or null to leave it alone. */
final class Transformer implements ClassFileTransformer {
    private final Scope scope;
    private final Template template;

    Transformer(Scope scope, Template template) {
        this.scope = scope;
        this.template = template;
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (name == null || Recording.isStopped()) {
            return null;
        }
        ThreadLog log = Threads.currentLog();
        boolean wasMuted = log.muted;
        log.muted = true;
        try {
            return rewrite(loader, Words.dotted(name), bytes);
        } finally {
            log.muted = wasMuted;
        }
    }

    private byte[] rewrite(ClassLoader loader, String className, byte[] bytes) {
        if (Muting.concerns(className)) {
            return Muting.apply(className, bytes);
        }
        try {
            if (scope.mutes(loader, className)) {
                return Muting.apply(className, bytes);
            }
            if (!scope.covers(loader, className)) {
                return null;
            }
            InstrumentedClass instrumented = new InstrumentedClass(bytes);
            template.add(instrumented);
            return instrumented.bytes();
        } catch (RuntimeException | LinkageError | VirtualMachineError e) {
            template.addUntraced(className, e);
            return null;
        }
    }
}
