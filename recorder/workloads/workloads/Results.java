package workloads;

import java.util.Arrays;

/** Folds what the exercises observe into one checksum, so that two runs can be compared. */
final class Results {
    /** Code that may throw anything. */
    interface Action {
        void run() throws Exception;
    }

    private static long checksum;

    private Results() {
    }

    /** Folds in the text of each value, which must not depend on identity, time, ports or temporary paths. */
    static void keep(Object... values) {
        for (Object value : values) {
            boolean isArray = value != null && value.getClass().isArray();
            String text = isArray ? Arrays.deepToString(new Object[] {value}) : String.valueOf(value);
            checksum = checksum * 1_000_003 + text.hashCode();
        }
    }

    /** Runs an action that has to throw {@code expected}. */
    static void rejects(Class<? extends Exception> expected, Action action) {
        try {
            action.run();
        } catch (Exception thrown) {
            if (!expected.isInstance(thrown)) {
                throw new AssertionError("expected " + expected.getName(), thrown);
            }
            keep(thrown.getClass().getName());
            return;
        }
        throw new AssertionError("expected " + expected.getName());
    }

    /** The checksum of everything that the action keeps. */
    static long checksumOf(Action action) throws Exception {
        checksum = 0;
        action.run();
        return checksum;
    }
}
