package probe;

import outside.Unrecorded;

/** Calls that pass through unrecorded code. */
public final class Holes {
    private Holes() {
    }

    public static void main(String[] args) {
        for (Base base : new Base[] {new Base(), new Unrecorded.Overrider(), new Base()}) {
            System.out.println(pickOn(base, "first", "second"));
        }
        System.out.println(throughChild("child"));
        System.out.println(throughParent("parent"));
        System.out.println(Lazy.pair("late"));
        System.out.println(Unrecorded.survives(() -> new Filled(null)));
    }

    public static Object pickOn(Base base, Object first, Object second) {
        return base.pick(first, second);
    }

    public static Object throughChild(Object content) {
        Base child = new Unrecorded.Child(content);
        return child.content;
    }

    public static Object throughParent(Object content) {
        return new Filled(content).content;
    }

    /** Extended by unrecorded classes. */
    public static class Base {
        private Object content;

        public Base() {
        }

        public Base(Object content) {
            this.content = content;
        }

        public Object pick(Object first, Object second) {
            return first;
        }
    }

    /** Is called back before its constructor has reached its own body. */
    public static final class Filled extends Unrecorded.Parent {
        private Object content;

        public Filled(Object content) {
            super(content);
        }

        @Override
        protected void fill(Object value) {
            content = value;
        }
    }

    /** Its initialiser runs between a call and the call's target, and calls that target too. */
    static final class Lazy {
        private static final String EARLY = pair("early");

        private Lazy() {
        }

        static String pair(String value) {
            return value + " " + EARLY;
        }
    }
}
