package probe;

import java.lang.ref.WeakReference;

/** The recorder must keep no object alive, and forget the ids of dead ones. It runs in a heap of 64 MiB. */
public final class Garbage {
    private static final int OBJECTS = 3_000_000;

    public static void main(String[] args) {
        Garbage object = new Garbage();
        WeakReference<Object> reference = new WeakReference<>(object.same(object));
        object = null;
        System.gc();
        System.out.println(reference.get() == null ? "collected" : "kept alive");

        int count = 0;
        for (int i = 0; i < OBJECTS; i++) {
            count += new int[1].length;
        }
        System.out.println(count);
    }

    public Object same(Object value) {
        return value;
    }
}
