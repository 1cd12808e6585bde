package java.tracelode;

import java.lang.StackWalker.Option;
import java.lang.StackWalker.StackFrame;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import jdk.internal.vm.annotation.DontInline;

/** Answers questions from the JVM's own stack, which also shows the code that is not recorded. It is slow. */
final class NativeStack {
    private static final StackWalker WALKER =
        StackWalker.getInstance(Set.of(Option.SHOW_HIDDEN_FRAMES, Option.RETAIN_CLASS_REFERENCE));

    private NativeStack() {
    }

    /** Loads and links all that a walk needs, while no probe can be in the middle of initialising it. */
    static void warmUp() {
        WALKER.walk(new PathTo(new TracedMethod(Premain.class.getName(), "", true, 0, null)));
    }

    /** The route from the caller's open call to the starting method, or null if it may differ next time. */
    @DontInline
    static Route route(Frame caller, TracedMethod callee) {
        ThreadLog log = caller.log;
        log.muted = true;
        try {
            List<StackFrame> path = WALKER.walk(new PathTo(caller.method()));
            return path == null ? null : classify(path, caller, callee);
        } catch (InternalError | RuntimeException e) {
            // The walker wraps a stack overflow, and the program must not see the wrapper.
            return null;
        } finally {
            log.muted = false;
        }
    }

    /** Whether the frame's method is still running below the starting method. */
    @DontInline
    static boolean holds(Frame frame) {
        ThreadLog log = frame.log;
        log.muted = true;
        try {
            return WALKER.walk(new PathTo(frame.method())) != null;
        } catch (InternalError | RuntimeException e) {
            return true;
        } finally {
            log.muted = false;
        }
    }

    private static Route classify(List<StackFrame> path, Frame caller, TracedMethod callee) {
        if (path.size() == 1) {
            // The JVM itself calls class initialisers and class loaders, with no frame between.
            return caller.call().names(callee) ? Route.DIRECT : Route.INDIRECT;
        }
        for (StackFrame frame : path) {
            if ("<clinit>".equals(frame.getMethodName())) {
                return null;
            }
        }
        Class<?> between = path.get(1).getDeclaringClass();
        if (path.size() == 2 && between.isInstance(caller.receiver) && between.getName().contains("$$Lambda")) {
            return Route.LAMBDA;
        }
        boolean isChain = callee.isConstructor && caller.offersId && isConstructorChain(path);
        return isChain ? Route.CONSTRUCTOR_CHAIN : Route.INDIRECT;
    }

    private static boolean isConstructorChain(List<StackFrame> path) {
        for (int i = 1; i < path.size(); i++) {
            Class<?> called = path.get(i - 1).getDeclaringClass();
            Class<?> calling = path.get(i).getDeclaringClass();
            if (!"<init>".equals(path.get(i).getMethodName())
                || called != calling && called != calling.getSuperclass()) {
                return false;
            }
        }
        return true;
    }

    /** The frames from the starting method down to, and without, a method; null if that is not on the stack. */
    private static final class PathTo implements Function<Stream<StackFrame>, List<StackFrame>> {
        private final TracedMethod end;

        PathTo(TracedMethod end) {
            this.end = end;
        }

        @Override
        public List<StackFrame> apply(Stream<StackFrame> frames) {
            List<StackFrame> path = new ArrayList<>();
            for (Iterator<StackFrame> below = frames.iterator(); below.hasNext();) {
                StackFrame frame = below.next();
                if (!path.isEmpty() && isEnd(frame)) {
                    return path;
                }
                if (!path.isEmpty() || !frame.getClassName().startsWith("java.tracelode.")) {
                    path.add(frame);
                }
            }
            return null;
        }

        /** Leaves the descriptor out: asking for it would load the classes that it names. */
        private boolean isEnd(StackFrame frame) {
            return frame.getClassName().equals(end.className) && end.signature.startsWith(frame.getMethodName() + "(");
        }
    }
}
