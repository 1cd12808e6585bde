package java.tracelode;

import java.lang.ref.WeakReference;
import jdk.internal.vm.annotation.DontInline;

/** The id of each object: a concurrent identity map that keeps no object alive. */
final class ObjectIds {
    private static final int SEGMENT_BITS = 6;
    private static final int MIN_SLOTS = 64;
    private static final Segment[] SEGMENTS = new Segment[1 << SEGMENT_BITS];

    private static long unreserved = 1;

    static {
        for (int i = 0; i < SEGMENTS.length; i++) {
            SEGMENTS[i] = new Segment();
        }
    }

    private ObjectIds() {
    }

    /** Whether instances are values, which have no id. The instrumenter knows the same classes by name. */
    static boolean isValueClass(Class<?> type) {
        return type == String.class || type == Integer.class || type == Long.class || type == Character.class
            || type == Boolean.class || type == Double.class || type == Float.class || type == Short.class
            || type == Byte.class || type == Class.class;
    }

    /** Returns the first of a run of unused ids. */
    static synchronized long reserve(int count) {
        unreserved += count;
        return unreserved - count;
    }

    /** The object's id, or 0. Without a lock, it may miss an id that another thread has just given. */
    static long get(Object object) {
        int hash = System.identityHashCode(object);
        return segmentOf(hash).get(object, hash);
    }

    /** Gives the object the id unless it has one, and returns the one that it has now. */
    static long putIfAbsent(Object object, long id) {
        int hash = System.identityHashCode(object);
        Segment segment = segmentOf(hash);
        long known = segment.get(object, hash);
        return known != 0 ? known : segment.putIfAbsent(object, hash, id);
    }

    private static Segment segmentOf(int hash) {
        return SEGMENTS[hash & SEGMENTS.length - 1];
    }

    private static final class Entry extends WeakReference<Object> {
        final long id;

        Entry(Object object, long id) {
            super(object);
            this.id = id;
        }
    }

    /** Open addressing. The hashes lie apart, so that passing over a slot does not fetch its entry from memory. */
    private static final class Table {
        final int[] hashes;
        final Entry[] entries;

        Table(int slots) {
            hashes = new int[slots];
            entries = new Entry[slots];
        }

        int firstSlot(int hash) {
            return hash >>> SEGMENT_BITS & entries.length - 1;
        }

        void add(int hash, Entry entry) {
            int i = firstSlot(hash);
            while (entries[i] != null) {
                i = i + 1 & entries.length - 1;
            }
            hashes[i] = hash;
            entries[i] = entry;
        }
    }

    private static final class Segment {
        private volatile Table table = new Table(MIN_SLOTS);
        private int count;
        private int countAfterSweep;
        /** Cleared by the first garbage collection after the last sweep. */
        private WeakReference<Object> canary = new WeakReference<>(null);

        long get(Object object, int hash) {
            Table current = table;
            Entry[] entries = current.entries;
            for (int i = current.firstSlot(hash);; i = i + 1 & entries.length - 1) {
                Entry entry = entries[i];
                if (entry == null) {
                    return 0;
                }
                if (current.hashes[i] == hash && entry.get() == object) {
                    return entry.id;
                }
            }
        }

        @DontInline
        synchronized long putIfAbsent(Object object, int hash, long id) {
            long known = get(object, hash);
            if (known != 0) {
                return known;
            }
            boolean mayHoldGarbage = count > countAfterSweep + countAfterSweep / 2 + MIN_SLOTS && canary.get() == null;
            if (mayHoldGarbage || 2 * count >= table.entries.length) {
                sweep();
            }
            table.add(hash, new Entry(object, id));
            count++;
            return id;
        }

        /** Moves the entries of living objects to a table that suits their number. */
        private void sweep() {
            Table old = table;
            int living = 0;
            for (Entry entry : old.entries) {
                if (entry != null && entry.get() != null) {
                    living++;
                }
            }
            Table swept = new Table(Math.max(MIN_SLOTS, Integer.highestOneBit(3 * living) * 2));
            for (int i = 0; i < old.entries.length; i++) {
                if (old.entries[i] != null && old.entries[i].get() != null) {
                    swept.add(old.hashes[i], old.entries[i]);
                }
            }
            canary = new WeakReference<>(new Object());
            table = swept;
            count = living;
            countAfterSweep = living;
        }
    }
}
