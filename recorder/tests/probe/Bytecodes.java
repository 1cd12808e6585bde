package probe;

/** The instructions whose stack effects are easy to get wrong. */
public final class Bytecodes {
    private static long total;
    private long wide;
    private int narrow;

    public static void main(String[] args) {
        Bytecodes holder = new Bytecodes();
        System.out.println(holder.assignNarrow(3) + " " + holder.assignWide(4) + " " + assignStatic(5));
        System.out.println(assignElement(new int[2], 1, 6) + " " + addToElement(new long[] {1, 2}, 1, 7));
        System.out.println(throughGrid("cell") + " " + copyOf(new String[] {"copied"})[0]);
        System.out.println(text(new char[] {'o', 'k'}) + " " + mix(1.5, 2, (byte) 3));
        for (int key : new int[] {-5, 0, 1, 2, 3, 1000}) {
            System.out.println(dense(key) + " " + sparse(key) + " " + sign(key));
        }
        System.out.println(nested(true, "left", "right") + " " + nested(false, "left", "right"));
    }

    public int assignNarrow(int value) {
        return narrow = value;
    }

    public long assignWide(long value) {
        return wide = value;
    }

    public static long assignStatic(long value) {
        return total = value;
    }

    public static int assignElement(int[] array, int index, int value) {
        return array[index] = value;
    }

    public static long addToElement(long[] array, int index, long value) {
        return array[index] += value;
    }

    public static Object throughGrid(Object value) {
        Object[][] grid = new Object[2][3];
        grid[1][2] = value;
        return grid[1][2];
    }

    public static String[] copyOf(String[] array) {
        return array.clone();
    }

    public static String text(char[] characters) {
        return new String(characters);
    }

    public static int mix(double real, long whole, byte small) {
        return real > whole ? 0 : (int) (-real * whole) >> small;
    }

    /** Jumps while two objects await their constructors. */
    public static Object nested(boolean which, String left, String right) {
        return new StringBuilder(new StringBuilder(which ? left : right));
    }

    public static String dense(int key) {
        switch (key) {
            case 0: case 1: return "few";
            case 2: return "two";
            case 3: return "three";
            default: return "other";
        }
    }

    public static String sparse(int key) {
        switch (key) {
            case -5: return "low";
            case 1000: return "high";
            default: return "other";
        }
    }

    public static String sign(int number) {
        if (number < 0) {
            return "negative";
        }
        return number == 0 ? "zero" : "positive";
    }
}
