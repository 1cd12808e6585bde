package java.tracelode;

import jdk.internal.vm.annotation.DontInline;

/**
 * The methods that instrumented code calls. Each takes the values that it looks at, the invocation's frame and a site
 * counted from the method's first. The frame is null in an invocation that is not recorded.
 *
 * <p>Probes are so frequent that inlining them keeps the JIT compiler busy for far longer than the calls cost.
 */
public final class Probes {
    /** The jump is taken if the left operand is the smaller. */
    public static final int LESS = 1;
    /** The jump is taken if the operands are equal. */
    public static final int EQUAL = 2;
    /** The jump is taken if the left operand is the greater. */
    public static final int GREATER = 4;

    private Probes() {
    }

    /** Begins a method's start and its receiver, if any. Nothing is published until {@link #started}. */
    @DontInline
    public static Frame start(Object receiver, int methodNumber) {
        ThreadLog log = Threads.currentLog();
        return log.muted || Recording.isStopped() ? null : Starts.begin(log, receiver, methodNumber);
    }

    /** A parameter that is a value. */
    @DontInline
    public static void parameter(Frame frame, int site) {
        if (frame != null) {
            frame.log.stage(frame.firstSite + site);
        }
    }

    /** A parameter that may be an object. */
    @DontInline
    public static void parameter(Object object, Frame frame, int site) {
        if (frame != null) {
            Starts.stageParameter(object, frame, site);
        }
    }

    /** Publishes the start together with all its parameters. */
    @DontInline
    public static void started(Frame frame) {
        if (frame != null) {
            frame.log.push(frame);
        }
    }

    /** A site with nothing to log but itself. */
    @DontInline
    public static void ran(Frame frame, int site) {
        if (frame != null) {
            frame.log.record(frame, site);
        }
    }

    /** A site with {@code @}. */
    @DontInline
    public static void produced(Object object, Frame frame, int site) {
        if (frame != null) {
            frame.log.record(frame, site, frame.log.idOf(object));
        }
    }

    /** A site with {@code #}. */
    @DontInline
    public static void indexed(int index, Frame frame, int site) {
        if (frame != null) {
            frame.log.record(frame, site, index);
        }
    }

    /** A site with {@code #} and {@code @}. */
    @DontInline
    public static void loadedElement(Object element, int index, Frame frame, int site) {
        if (frame != null) {
            frame.log.record(frame, site, index, frame.log.idOf(element));
        }
    }

    /** A {@code new}. No code may touch the object yet, so the caller keeps its id for {@link #construct}. */
    @DontInline
    public static long allocated(Frame frame, int site) {
        if (frame == null) {
            return 0;
        }
        long id = frame.log.drawId();
        frame.log.record(frame, site, id);
        return id;
    }

    /** A call without a receiver. */
    public static void call(Frame frame, int site) {
        call(null, frame, site);
    }

    /** A call on a receiver. */
    @DontInline
    public static void call(Object receiver, Frame frame, int site) {
        if (frame != null) {
            frame.log.record(frame, site);
            frame.pendingCall = site;
            frame.receiver = receiver;
        }
    }

    /** The constructor call that belongs to a {@code new}. */
    @DontInline
    public static void construct(long id, Frame frame, int site) {
        if (frame != null) {
            frame.log.record(frame, site);
            frame.pendingCall = site;
            frame.constructing = id;
            frame.offersId = true;
        }
    }

    /** A constructor's {@code super(...)} or {@code this(...)}. */
    public static void chain(Frame frame, int site) {
        if (frame != null) {
            construct(frame.self, frame, site);
        }
    }

    /** The result of a constructor call, after which the object can be tied to its id. */
    @DontInline
    public static void constructed(Object object, Frame frame, int site) {
        if (frame != null) {
            ObjectIds.putIfAbsent(object, frame.constructing);
            resumed(frame, site);
        }
    }

    /** A {@code result} that is a value, or none. */
    @DontInline
    public static void resumed(Frame frame, int site) {
        if (frame != null) {
            closeCall(frame);
            frame.log.record(frame, site);
        }
    }

    /** A {@code result} that may be an object, or a {@code catch}. */
    @DontInline
    public static void resumed(Object object, Frame frame, int site) {
        if (frame != null) {
            closeCall(frame);
            frame.log.record(frame, site, frame.log.idOf(object));
        }
    }

    /** A {@code return}. */
    @DontInline
    public static void returning(Frame frame, int site) {
        if (frame != null) {
            frame.log.pop(frame, site);
        }
    }

    /** An exception leaves the method. */
    @DontInline
    public static void unwinding(Frame frame) {
        if (frame != null) {
            frame.log.unwind(frame);
        }
    }

    /** A jump on two numbers. Its sites are {@code taken} and, next, {@code not-taken}. */
    public static void compare(int left, int right, int takenIf, Frame frame, int site) {
        int order = left < right ? LESS : left == right ? EQUAL : GREATER;
        ran(frame, (order & takenIf) != 0 ? site : site + 1);
    }

    /** A jump on two references, which count as {@link #LESS} if they differ. */
    public static void compare(Object left, Object right, int takenIf, Frame frame, int site) {
        int order = left == right ? EQUAL : LESS;
        ran(frame, (order & takenIf) != 0 ? site : site + 1);
    }

    /** A switch, named by its first site. */
    @DontInline
    public static void select(int key, Frame frame, int site) {
        if (frame != null) {
            frame.log.record(frame, frame.method().switchAt(site).siteOf(key));
        }
    }

    private static void closeCall(Frame frame) {
        frame.pendingCall = Frame.NO_CALL;
        frame.receiver = null;
        frame.offersId = false;
    }
}
