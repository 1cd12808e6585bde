package workloads;

import static workloads.Results.keep;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;

/** Exercises the static methods of Arrays, Collections and Objects. */
final class Algorithms {
    private Algorithms() {
    }

    static void run() {
        byteArrays(new byte[] {12, -7, 99, 40, 3});
        charArrays(new char[] {'p', 'e', 'a', 'r', 's'});
        shortArrays(new short[] {1200, -7, 990, 40, 3});
        intArrays(new int[] {120_000, -7, 99, 40, 3});
        longArrays(new long[] {12_000_000_000L, -7, 99, 40, 3});
        floatArrays(new float[] {1.5f, -7f, 0.25f, 40f, 3f});
        doubleArrays(new double[] {1.5, -7e9, 0.25, 40, 3});
        booleanArrays(new boolean[] {true, false, true});
        objectArrays(Item.array("pear plum fig lime date"));
        reorder(Item.list("pear plum fig lime date"));
        reorder(new LinkedList<>(Item.list("pear plum fig lime date a b c d e f g h i j k l m n o p q r s t u")));
        wrappers();
        objects(new Item("pear"));
        objects(null);
    }

    private static void byteArrays(byte[] values) {
        keep(Arrays.toString(values), Arrays.hashCode(values), Arrays.copyOf(values, 7), Arrays.copyOf(values, 2));
        byte[] part = Arrays.copyOfRange(values, 1, 5);
        Arrays.sort(values);
        Arrays.sort(part, 0, 3);
        keep(Arrays.binarySearch(values, (byte) 40), Arrays.binarySearch(values, 1, 4, (byte) 8));
        keep(Arrays.equals(values, part), Arrays.compare(values, part), Arrays.mismatch(values, part));
        Arrays.fill(values, 1, 3, (byte) 8);
        Arrays.fill(part, (byte) 40);
        keep(values, part);
    }

    private static void charArrays(char[] values) {
        keep(Arrays.toString(values), Arrays.hashCode(values), Arrays.copyOf(values, 7), Arrays.copyOf(values, 2));
        char[] part = Arrays.copyOfRange(values, 1, 5);
        Arrays.sort(values);
        Arrays.sort(part, 0, 3);
        keep(Arrays.binarySearch(values, 'r'), Arrays.binarySearch(values, 1, 4, '-'));
        keep(Arrays.equals(values, part), Arrays.compare(values, part), Arrays.mismatch(values, part));
        Arrays.fill(values, 1, 3, '-');
        Arrays.fill(part, 'r');
        keep(values, part);
    }

    private static void shortArrays(short[] values) {
        keep(Arrays.toString(values), Arrays.hashCode(values), Arrays.copyOf(values, 7), Arrays.copyOf(values, 2));
        short[] part = Arrays.copyOfRange(values, 1, 5);
        Arrays.sort(values);
        Arrays.sort(part, 0, 3);
        keep(Arrays.binarySearch(values, (short) 40), Arrays.binarySearch(values, 1, 4, (short) 8));
        keep(Arrays.equals(values, part), Arrays.compare(values, part), Arrays.mismatch(values, part));
        Arrays.fill(values, 1, 3, (short) 8);
        Arrays.fill(part, (short) 40);
        keep(values, part);
    }

    private static void intArrays(int[] values) {
        keep(Arrays.toString(values), Arrays.hashCode(values), Arrays.copyOf(values, 7), Arrays.copyOf(values, 2));
        int[] part = Arrays.copyOfRange(values, 1, 5);
        Arrays.sort(values);
        Arrays.sort(part, 0, 3);
        keep(Arrays.binarySearch(values, 40), Arrays.binarySearch(values, 1, 4, 8));
        keep(Arrays.equals(values, part), Arrays.compare(values, part), Arrays.mismatch(values, part));
        Arrays.fill(values, 1, 3, 8);
        Arrays.fill(part, 40);
        keep(values, part);
    }

    private static void longArrays(long[] values) {
        keep(Arrays.toString(values), Arrays.hashCode(values), Arrays.copyOf(values, 7), Arrays.copyOf(values, 2));
        long[] part = Arrays.copyOfRange(values, 1, 5);
        Arrays.sort(values);
        Arrays.sort(part, 0, 3);
        keep(Arrays.binarySearch(values, 40L), Arrays.binarySearch(values, 1, 4, 8L));
        keep(Arrays.equals(values, part), Arrays.compare(values, part), Arrays.mismatch(values, part));
        Arrays.fill(values, 1, 3, 8L);
        Arrays.fill(part, 40L);
        keep(values, part);
    }

    private static void floatArrays(float[] values) {
        keep(Arrays.toString(values), Arrays.hashCode(values), Arrays.copyOf(values, 7), Arrays.copyOf(values, 2));
        float[] part = Arrays.copyOfRange(values, 1, 5);
        Arrays.sort(values);
        Arrays.sort(part, 0, 3);
        keep(Arrays.binarySearch(values, 40f), Arrays.binarySearch(values, 1, 4, 8f));
        keep(Arrays.equals(values, part), Arrays.compare(values, part), Arrays.mismatch(values, part));
        Arrays.fill(values, 1, 3, 8f);
        Arrays.fill(part, 40f);
        keep(values, part);
    }

    private static void doubleArrays(double[] values) {
        keep(Arrays.toString(values), Arrays.hashCode(values), Arrays.copyOf(values, 7), Arrays.copyOf(values, 2));
        double[] part = Arrays.copyOfRange(values, 1, 5);
        Arrays.sort(values);
        Arrays.sort(part, 0, 3);
        keep(Arrays.binarySearch(values, 40.0), Arrays.binarySearch(values, 1, 4, 8.0));
        keep(Arrays.equals(values, part), Arrays.compare(values, part), Arrays.mismatch(values, part));
        Arrays.fill(values, 1, 3, 8.0);
        Arrays.fill(part, 40.0);
        keep(values, part);
    }

    private static void booleanArrays(boolean[] values) {
        boolean[] part = Arrays.copyOfRange(values, 1, 3);
        keep(Arrays.toString(values), Arrays.hashCode(values), Arrays.copyOf(values, 5), Arrays.equals(values, part));
        Arrays.fill(values, 0, 1, false);
        Arrays.fill(part, true);
        keep(values, part);
    }

    private static void objectArrays(Item[] items) {
        keep(Arrays.toString(items), Arrays.hashCode(items), Arrays.asList(items), Arrays.copyOf(items, 7));
        keep(Arrays.copyOf(items, 2, Object[].class), Arrays.copyOfRange(items, 1, 3), Arrays.stream(items).toList());
        Arrays.sort(items, Comparator.reverseOrder());
        keep(Arrays.binarySearch(items, new Item("fig"), Comparator.reverseOrder()));
        Arrays.sort(items, 1, 4);
        Arrays.sort(items);
        keep(Arrays.binarySearch(items, new Item("leek")), Arrays.equals(items, Item.array("date fig lime pear plum")));
        Object[] nested = {items, new int[] {1, 2}, "flat"};
        keep(Arrays.deepToString(nested), Arrays.deepHashCode(nested), Arrays.deepEquals(nested, Item.array("a b c")));
        Arrays.fill(items, new Item("kiwi"));
        Arrays.fill(items, 1, 3, new Item("yuzu"));
        keep(Arrays.toString(items));
        Arrays.setAll(items, index -> new Item("no" + index));
        keep(Arrays.toString(items));
    }

    private static void reorder(List<Item> items) {
        keep(Collections.addAll(items, new Item("kiwi"), new Item("yuzu")));
        keep(Collections.min(items), Collections.max(items), Collections.frequency(items, new Item("fig")));
        keep(Collections.min(items, Comparator.comparing(Item::count)), Collections.max(items, Item::compareTo));
        Collections.sort(items, Collections.reverseOrder(Comparator.comparing(Item::name)));
        Collections.sort(items);
        keep(Collections.binarySearch(items, new Item("lime")), Collections.disjoint(items, Item.list("leek kale")));
        keep(Collections.binarySearch(items, new Item("leek"), Item::compareTo));
        keep(Collections.indexOfSubList(items, Item.list("pear plum")));
        keep(Collections.lastIndexOfSubList(items, Item.list("fig")));
        Collections.reverse(items);
        Collections.rotate(items, 2);
        Collections.swap(items, 0, 3);
        Collections.shuffle(items, new Random(7));
        keep(Collections.replaceAll(items, new Item("fig"), new Item("sloe")));
        Collections.copy(items, Item.list("apple melon"));
        keep(Collections.list(Collections.enumeration(items)));
        Collections.fill(items, new Item("grape"));
        keep(items);
    }

    private static void wrappers() {
        List<Item> list = Item.list("pear plum");
        NavigableSet<Item> set = new TreeSet<>(Item.list("fig lime"));
        NavigableMap<Item, String> map = new TreeMap<>(Map.of(new Item("date"), "brown"));
        keep(Collections.unmodifiableCollection(list), Collections.unmodifiableList(list));
        keep(Collections.unmodifiableSet(set), Collections.unmodifiableSortedSet(set));
        keep(Collections.unmodifiableMap(map), Collections.unmodifiableSortedMap(map));
        keep(Collections.unmodifiableNavigableSet(set), Collections.unmodifiableNavigableMap(map));
        keep(Collections.synchronizedCollection(list), Collections.synchronizedList(list));
        keep(Collections.synchronizedSet(set), Collections.synchronizedSortedSet(set));
        keep(Collections.synchronizedMap(map), Collections.synchronizedSortedMap(map));
        keep(Collections.synchronizedNavigableSet(set), Collections.synchronizedNavigableMap(map));
        keep(Collections.checkedCollection(list, Item.class), Collections.checkedList(list, Item.class));
        keep(Collections.checkedSet(set, Item.class), Collections.checkedSortedSet(set, Item.class));
        keep(Collections.checkedMap(map, Item.class, String.class));
        keep(Collections.checkedSortedMap(map, Item.class, String.class));
        keep(Collections.singleton(new Item("kiwi")), Collections.singletonList(new Item("yuzu")));
        keep(Collections.singletonMap(new Item("sloe"), new Item("blue")), Collections.nCopies(3, new Item("nut")));
        keep(Collections.emptyList(), Collections.emptySet(), Collections.emptyMap());
        Containers.queue(Collections.asLifoQueue(new ArrayDeque<>(list)));
        Containers.collection(Collections.newSetFromMap(new HashMap<>()));
    }

    private static void objects(Item item) {
        keep(Objects.toString(item), Objects.toString(item, "none"), Objects.hashCode(item), Objects.hash(item, "x"));
        keep(Objects.equals(item, new Item("pear")), Objects.requireNonNullElse(item, new Item("spare")));
    }
}
