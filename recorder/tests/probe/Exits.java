package probe;

/** Ends in the way that its argument names: return, exit, halt, throw or hang. */
public final class Exits {
    private static final int STATUS = 7;
    /** Longer than the recorder waits between flushes. */
    private static final long FLUSH_MILLIS = 2500;

    private Exits() {
    }

    public static void main(String[] args) throws InterruptedException {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println(inHook("hook")), "hook"));
        String way = args.length == 0 ? "return" : beforeEnd(args[0]);
        if ("halt".equals(way) || "hang".equals(way)) {
            Thread.sleep(FLUSH_MILLIS);
        }
        System.out.println(way);
        switch (way) {
            case "exit":
                System.exit(STATUS);
                break;
            case "halt":
                Runtime.getRuntime().halt(STATUS);
                break;
            case "throw":
                throw new IllegalStateException("uncaught");
            case "hang":
                Thread.sleep(Long.MAX_VALUE);
                break;
            default:
                break;
        }
    }

    public static String beforeEnd(String value) {
        return value;
    }

    public static String inHook(String value) {
        return value;
    }
}
