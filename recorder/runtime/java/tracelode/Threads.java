package java.tracelode;

/** The log of each thread. A {@link ThreadLocal} would not do: pools erase them, and so does a thread that ends. */
public final class Threads {
    private static final int MIN_SLOTS = 64;

    /** Open addressing. A thread looks only for the entry that it added itself, so it needs no lock to read. */
    private static volatile ThreadLog[] slots = new ThreadLog[MIN_SLOTS];
    private static int count;

    private Threads() {
    }

    /** The log of the calling thread. */
    public static ThreadLog currentLog() {
        Thread thread = Thread.currentThread();
        ThreadLog[] table = slots;
        int mask = table.length - 1;
        for (int i = System.identityHashCode(thread) & mask; table[i] != null; i = i + 1 & mask) {
            if (table[i].thread == thread) {
                return table[i];
            }
        }
        return add(new ThreadLog(thread));
    }

    static synchronized ThreadLog[] snapshot() {
        ThreadLog[] logs = new ThreadLog[count];
        int filled = 0;
        for (ThreadLog log : slots) {
            if (log != null) {
                logs[filled++] = log;
            }
        }
        return logs;
    }

    /** Forgets the threads that are done with, and leaves room for as many again as remain. */
    static synchronized void rebuild() {
        ThreadLog[] table = new ThreadLog[Math.max(MIN_SLOTS, Integer.highestOneBit(count) * 8)];
        int kept = 0;
        for (ThreadLog log : slots) {
            if (log != null && !log.isRetired) {
                table[freeSlot(table, log)] = log;
                kept++;
            }
        }
        slots = table;
        count = kept;
    }

    private static synchronized ThreadLog add(ThreadLog log) {
        if (2 * count >= slots.length) {
            rebuild();
        }
        slots[freeSlot(slots, log)] = log;
        count++;
        return log;
    }

    private static int freeSlot(ThreadLog[] table, ThreadLog log) {
        int mask = table.length - 1;
        int i = System.identityHashCode(log.thread) & mask;
        while (table[i] != null) {
            i = i + 1 & mask;
        }
        return i;
    }
}
