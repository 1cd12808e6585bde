package java.tracelode;

/** What the probes must know about an instrumented method. Sites are counted from the method's first. */
public final class TracedMethod {
    /** The site of {@code enter}. */
    public static final int ENTER = 0;
    /** The site of {@code callback}. */
    public static final int CALLBACK = 1;
    /** The site of {@code forward}. */
    public static final int FORWARD = 2;
    /** The site of {@code unwind}. */
    public static final int UNWIND = 3;
    /** The site of the first {@code param}, if there is one. */
    public static final int FIRST_PARAMETER = 4;

    private static volatile TracedMethod[] registry = new TracedMethod[1024];
    private static int reserved;

    final String className;
    /** Name and descriptor, interned. */
    final String signature;
    final boolean isStatic;
    final boolean isConstructor;
    final int parameterCount;
    int firstSite;
    private final Object[] details;

    /** {@code details} holds, by site, the {@link Call} of each call and the {@link Switch} of each switch. */
    public TracedMethod(String className, String signature, boolean isStatic, int parameterCount, Object[] details) {
        this.className = className;
        this.signature = signature.intern();
        this.isStatic = isStatic;
        this.isConstructor = signature.startsWith("<init>(");
        this.parameterCount = parameterCount;
        this.details = details;
    }

    /** Draws the number by which a method's code names it. */
    public static synchronized int reserveNumber() {
        if (reserved == registry.length) {
            TracedMethod[] larger = new TracedMethod[2 * reserved];
            System.arraycopy(registry, 0, larger, 0, reserved);
            registry = larger;
        }
        return reserved++;
    }

    /** Makes a method known, which must happen before its code runs. */
    public static synchronized void register(int number, TracedMethod method, int firstSite) {
        method.firstSite = firstSite;
        registry[number] = method;
    }

    static TracedMethod numbered(int number) {
        return registry[number];
    }

    Call callAt(int site) {
        return (Call) details[site];
    }

    Switch switchAt(int site) {
        return (Switch) details[site];
    }
}
