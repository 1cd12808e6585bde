package probe;

/** Exceptions from instructions, from every part of a constructor, and through locks. */
public final class Exceptions {
    private static final Object LOCK = new Object();
    private Exceptions next;

    public static void main(String[] args) {
        for (String stage : new String[] {"argument", "parent", "child", "none"}) {
            attempt(() -> new Child(stage));
        }
        attempt(() -> new Exceptions().next.next.toString());
        attempt(() -> store(new int[1], 1, 0));
        attempt(() -> store(new int[1], 0, 0));
        attempt(() -> store(null, 0, 1));
        attempt(() -> locked("lock"));
        attempt(Broken::touch);
        attempt(Broken::touch);
        System.out.println(Thread.holdsLock(LOCK) + " " + carried("cargo"));
    }

    public static void store(int[] array, int index, int divisor) {
        array[index] = 1;
        array[index] /= divisor;
    }

    public static Object carried(Object cargo) {
        try {
            throw new Carrier(cargo);
        } catch (Carrier e) {
            return e.cargo;
        }
    }

    private static void locked(String stage) {
        synchronized (LOCK) {
            try {
                failAt(stage, "lock");
            } finally {
                System.out.println("finally");
            }
        }
    }

    private static void attempt(Runnable task) {
        try {
            task.run();
            System.out.println("no exception");
        } catch (RuntimeException | LinkageError e) {
            System.out.println(e + " at " + (e.getStackTrace().length == 0 ? "?" : e.getStackTrace()[0]));
        }
    }

    private static String failAt(String stage, String here) {
        if (stage.equals(here)) {
            throw new IllegalStateException(stage);
        }
        return stage;
    }

    static class Parent {
        Parent(String stage) {
            failAt(stage, "parent");
        }
    }

    static final class Child extends Parent {
        Child(String stage) {
            this(stage, 0);
        }

        Child(String stage, long unused) {
            super(failAt(stage, "argument"));
            failAt(stage, "child");
        }
    }

    static final class Broken {
        static final String STAGE = failAt("initialiser", "initialiser");

        private Broken() {
        }

        static void touch() {
            System.out.println(STAGE);
        }
    }

    static final class Carrier extends RuntimeException {
        private static final long serialVersionUID = 1;
        private final transient Object cargo;

        Carrier(Object cargo) {
            this.cargo = cargo;
        }
    }
}
