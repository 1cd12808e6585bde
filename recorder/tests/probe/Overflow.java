package probe;

import outside.Unrecorded;

/** Overflows the stack in many ways, so that the error strikes inside each kind of probe. */
public final class Overflow {
    private static final int ROUNDS = 20;
    private static final long STACK_BYTES = 256 << 10;
    private static final Object LOCK = new Object();
    private static final Runnable PLAIN = () -> plain(LOCK, 1, LOCK);

    private final Object link;

    private Overflow(Object previous) {
        this(previous, 0);
    }

    private Overflow(Object previous, long unused) {
        link = new Overflow(new Object[] {previous, this});
    }

    public static void main(String[] args) throws InterruptedException {
        Thread small = new Thread(null, Overflow::overflowRepeatedly, "small", STACK_BYTES);
        small.start();
        small.join();
    }

    private static void overflowRepeatedly() {
        Runnable[] ways = {PLAIN, () -> new Overflow(LOCK), Overflow::locked, Overflow::caught};
        int survived = 0;
        for (int round = 0; round < ROUNDS; round++) {
            for (Runnable way : ways) {
                survived += padded(round, way) ? 1 : 0;
            }
        }
        System.out.println(survived + " survived, lock held: " + Thread.holdsLock(LOCK));
    }

    /** Shifts the place at which the stack ends. */
    private static boolean padded(int frames, Runnable way) {
        return frames == 0 ? Unrecorded.survives(way) : padded(frames - 1, way);
    }

    private static Object plain(Object first, long count, Object second) {
        return plain(new int[1], count + 1, first);
    }

    private static void locked() {
        synchronized (LOCK) {
            locked();
        }
    }

    private static void caught() {
        try {
            caught();
        } catch (StackOverflowError e) {
            Unrecorded.survives(PLAIN);
        }
    }
}
