package java.tracelode;

/** One running invocation of an instrumented method. A thread reuses one frame for each depth. */
public final class Frame {
    /** No call can have this site, which is the method's {@code enter}. */
    static final int NO_CALL = TracedMethod.ENTER;

    final ThreadLog log;
    final int depth;

    int methodNumber;
    int firstSite;
    /** In a constructor, the id of the object that it fills. */
    long self;
    /** Whether this is the direct target of the {@code super(...)} or {@code this(...)} of the frame below. */
    boolean isChained;

    /** The site of the open call, until a method has started as its target. */
    int pendingCall;
    Object receiver;
    /** The id of the object that the latest constructor call fills. */
    long constructing;
    /** Whether that id still waits for a constructor or an object to take it. */
    boolean offersId;

    Frame(ThreadLog log, int depth) {
        this.log = log;
        this.depth = depth;
    }

    TracedMethod method() {
        return TracedMethod.numbered(methodNumber);
    }

    Call call() {
        return method().callAt(pendingCall);
    }
}
