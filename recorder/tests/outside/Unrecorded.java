package outside;

import probe.Holes;

/** Code that stays uninstrumented under {@code --include probe}, and so makes holes. */
public final class Unrecorded {
    private Unrecorded() {
    }

    /** Calls a task and swallows what it throws. */
    public static boolean survives(Runnable task) {
        try {
            task.run();
            return true;
        } catch (IllegalStateException | StackOverflowError e) {
            return false;
        }
    }

    /** Its override has the name, descriptor and receiver of the recorded method that it calls. */
    public static class Overrider extends Holes.Base {
        @Override
        public Object pick(Object first, Object second) {
            return super.pick(second, first);
        }
    }

    /** An unrecorded constructor above a recorded one. */
    public static class Child extends Holes.Base {
        public Child(Object content) {
            super(content);
        }
    }

    /** An unrecorded constructor below a recorded one, which calls it back or throws. */
    public abstract static class Parent {
        protected Parent(Object content) {
            if (content == null) {
                throw new IllegalStateException("no content");
            }
            fill(content);
        }

        protected abstract void fill(Object content);
    }
}
