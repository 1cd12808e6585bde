package outside;

import probe.Holes;

/** A recorded constructor dies in its unrecorded parent, with no recorded method below it to notice. */
public final class RootConstructor {
    private RootConstructor() {
    }

    public static void main(String[] args) {
        System.out.println(Unrecorded.survives(() -> new Holes.Filled(null)));
        System.out.println(new Holes.Base().pick("first", "second"));
    }
}
