package workloads;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A mutable element. Unlike literals and small boxes, two equal items are never one shared object. */
final class Item implements Comparable<Item>, Serializable {
    private static final long serialVersionUID = 1;

    private final String name;
    private int count;

    Item(String name) {
        this.name = name;
        this.count = name.length();
    }

    /** A fresh item for each word. */
    static Item[] array(String words) {
        String[] names = words.split(" ");
        Item[] items = new Item[names.length];
        for (int i = 0; i < names.length; i++) {
            items[i] = new Item(names[i]);
        }
        return items;
    }

    static List<Item> list(String words) {
        return new ArrayList<>(Arrays.asList(array(words)));
    }

    String name() {
        return name;
    }

    int count() {
        return count;
    }

    Item plus(Item other) {
        return new Item(name + other.name);
    }

    void restock() {
        count++;
    }

    @Override
    public int compareTo(Item other) {
        return name.compareTo(other.name);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Item && name.equals(((Item) other).name);
    }

    @Override
    public int hashCode() {
        return name.hashCode();
    }

    @Override
    public String toString() {
        return name + ':' + count;
    }
}
