package workloads;

import static workloads.Results.keep;
import static workloads.Results.rejects;

import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.EmptyStackException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.ListIterator;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.Stack;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.Vector;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Exercises collections with mutable elements, and the methods that the generated suites leave out. */
final class Containers {
    private Containers() {
    }

    static void run() throws InterruptedException {
        list(new ArrayList<>(Item.list("pear plum fig")));
        list(new LinkedList<>(Item.list("pear plum fig")));
        list(new Vector<>(Item.list("pear plum fig")));
        list(new CopyOnWriteArrayList<>(Item.list("pear plum fig")));
        list(new CopyOnWriteArrayList<>(Item.array("pear plum fig")));
        collection(new HashSet<>(Item.list("pear plum fig")));
        collection(new HashSet<>(2, 0.5f));
        collection(new LinkedHashSet<>(Item.list("pear plum")));
        collection(new TreeSet<>(Item.list("pear plum")));
        queue(new PriorityQueue<>(Item.list("pear plum fig")));
        queue(new PriorityQueue<>(2, Comparator.comparing(Item::name).reversed()));
        queue(new PriorityQueue<>(new TreeSet<>(Item.list("pear plum"))));
        deque(new ArrayDeque<>(2));
        deque(new LinkedList<>());
        deque(new ConcurrentLinkedDeque<>());
        deque(new LinkedBlockingDeque<>());
        blocking(new PriorityBlockingQueue<>(Item.list("pear plum")));
        blocking(new PriorityBlockingQueue<>(2, Comparator.reverseOrder()));
        blocking(new ArrayBlockingQueue<>(16));
        map(new HashMap<>(2));
        map(new LinkedHashMap<>(4, 0.75f, true));
        map(new TreeMap<>());
        map(new Hashtable<>());
        map(new ConcurrentHashMap<>());
        identityMap();
        vector();
        copies();
    }

    static void collection(Collection<Item> items) {
        keep(items.add(new Item("kiwi")), items.add(new Item("kiwi")), items.addAll(Item.list("lime date sloe yuzu")));
        keep(items.contains(new Item("lime")), items.containsAll(Item.list("date leek")), items.size());
        keep(items.toArray(), items.toArray(new Item[0]), items.toArray(new Item[24]), items.toArray(Item[]::new));
        keep(items.remove(new Item("lime")), items.remove(new Item("leek")), items.removeAll(Item.list("date kale")));
        keep(items.removeIf(item -> item.name().startsWith("s")), items.retainAll(Item.list("kiwi pear yuzu")));
        items.forEach(Item::restock);
        Iterator<Item> iterator = items.iterator();
        keep(iterator.hasNext(), iterator.next(), items.stream().toList(), items.toString());
        iterator.forEachRemaining(Results::keep);
        items.clear();
        keep(items.isEmpty());
    }

    private static void list(List<Item> items) {
        items.add(1, new Item("apple"));
        keep(items.addAll(2, Item.list("melon grape")), items.get(2), items.set(0, new Item("peach")), items.remove(3));
        keep(items.indexOf(new Item("fig")), items.lastIndexOf(new Item("leek")), items.subList(1, 3).toString());
        items.replaceAll(item -> item.plus(new Item("s")));
        items.sort(Comparator.comparing(Item::count));
        ListIterator<Item> cursor = items.listIterator(2);
        keep(cursor.next(), cursor.previous(), cursor.nextIndex(), cursor.previousIndex(), cursor.hasPrevious());
        if (!(items instanceof CopyOnWriteArrayList)) {
            cursor.set(new Item("guava"));
            cursor.add(new Item("mango"));
            keep(cursor.next());
            cursor.remove();
        }
        keep(items.listIterator().next(), items.hashCode(), items.equals(Item.list("pear")));
        rejects(IndexOutOfBoundsException.class, () -> items.get(99));
        collection(items);
    }

    static void queue(Queue<Item> queue) {
        for (Item item : Item.array("melon apple peach grape")) {
            keep(queue.offer(item));
        }
        keep(queue.peek(), queue.element(), queue.poll(), queue.remove());
        collection(queue);
        keep(queue.peek(), queue.poll());
        rejects(NoSuchElementException.class, queue::remove);
    }

    private static void deque(Deque<Item> deque) {
        deque.addFirst(new Item("pear"));
        deque.addLast(new Item("plum"));
        deque.push(new Item("fig"));
        keep(deque.offerFirst(new Item("lime")), deque.offerLast(new Item("date")), deque.addAll(Item.list("a b c d")));
        keep(deque.getFirst(), deque.getLast(), deque.peekFirst(), deque.peekLast(), deque.descendingIterator().next());
        keep(deque.removeFirstOccurrence(new Item("plum")), deque.removeLastOccurrence(new Item("a")));
        keep(deque.pop(), deque.removeFirst(), deque.removeLast(), deque.pollFirst(), deque.pollLast());
        queue(deque);
        keep(deque.pollFirst(), deque.pollLast(), deque.peekFirst(), deque.peekLast());
    }

    private static void blocking(BlockingQueue<Item> queue) throws InterruptedException {
        queue.put(new Item("fig"));
        keep(queue.offer(new Item("lime"), 1, TimeUnit.SECONDS), queue.addAll(Item.list("date sloe yuzu")));
        List<Item> drained = new ArrayList<>();
        keep(queue.take(), queue.poll(1, TimeUnit.SECONDS), queue.drainTo(drained, 1), queue.drainTo(drained), drained);
        keep(queue.remainingCapacity());
        queue(queue);
    }

    private static void map(Map<Item, Item> map) {
        keep(map.put(new Item("pear"), new Item("green")), map.put(new Item("pear"), new Item("yellow")));
        map.putAll(new TreeMap<>(Map.of(new Item("plum"), new Item("blue"), new Item("fig"), new Item("brown"))));
        for (String key : List.of("plum", "leek")) {
            keep(map.get(new Item(key)), map.getOrDefault(new Item(key), new Item("grey")));
            keep(map.containsKey(new Item(key)), map.replace(new Item(key), new Item("red")));
            keep(map.replace(new Item(key), new Item("red"), new Item("pink")), map.containsValue(new Item("pink")));
            keep(map.computeIfPresent(new Item(key), Item::plus), map.remove(new Item(key), new Item("black")));
            keep(map.remove(new Item(key)));
        }
        for (int round = 0; round < 2; round++) {
            keep(map.putIfAbsent(new Item("kiwi"), new Item("olive")));
            keep(map.computeIfAbsent(new Item("lime"), key -> key.plus(new Item("green"))));
            keep(map.compute(new Item("date"), (key, old) -> old == null ? new Item("tan") : old.plus(key)));
            keep(map.merge(new Item("sloe"), new Item("navy"), Item::plus));
        }
        map.replaceAll(Item::plus);
        map.forEach(Results::keep);
        Map.Entry<Item, Item> entry = map.entrySet().iterator().next();
        keep(entry.getKey(), entry.getValue(), entry.setValue(new Item("white")), new AbstractMap.SimpleEntry<>(entry));
        keep(map.keySet(), map.values(), map.size(), map.hashCode(), new HashMap<>(map).clone(), map.toString());
        map.clear();
    }

    /** Never iterates, since the order follows identity hashes. */
    private static void identityMap() {
        Map<Item, Item> map = new IdentityHashMap<>(2);
        Item[] keys = Item.array("pear plum fig lime date");
        for (Item key : keys) {
            keep(map.put(key, new Item("ripe")));
        }
        keep(map.get(keys[1]), map.get(new Item("plum")), map.put(keys[2], new Item("soft")), map.remove(keys[0]));
        keep(map.containsKey(keys[3]), new IdentityHashMap<>(map).size());
    }

    private static void vector() {
        Vector<Item> vector = new Vector<>(2, 3);
        for (Item item : Item.array("pear plum fig lime")) {
            vector.addElement(item);
        }
        vector.insertElementAt(new Item("date"), 1);
        vector.setElementAt(new Item("sloe"), 2);
        vector.removeElementAt(0);
        Item[] copy = new Item[6];
        vector.copyInto(copy);
        keep(copy, vector.elementAt(1), vector.firstElement(), vector.lastElement(), vector.elements().nextElement());
        keep(vector.indexOf(new Item("fig"), 1), vector.lastIndexOf(new Item("date"), 2), vector.clone());
        keep(vector.removeElement(new Item("fig")), vector.capacity());
        vector.ensureCapacity(20);
        vector.setSize(2);
        vector.trimToSize();
        vector.removeAllElements();
        Stack<Item> stack = new Stack<>();
        keep(stack.push(new Item("kiwi")), stack.push(new Item("yuzu")), stack.search(new Item("kiwi")));
        keep(stack.peek(), stack.pop(), stack.pop(), stack.empty());
        rejects(EmptyStackException.class, stack::pop);
    }

    private static void copies() {
        ArrayList<Item> list = new ArrayList<>(1);
        list.addAll(Item.list("pear plum"));
        list.ensureCapacity(12);
        list.trimToSize();
        keep(list.clone(), new LinkedList<>(list).clone(), new HashSet<>(list).clone(), new ArrayDeque<>(list).clone());
        CopyOnWriteArrayList<Item> shared = new CopyOnWriteArrayList<>(list);
        keep(shared.addIfAbsent(new Item("fig")), shared.addIfAbsent(new Item("fig")), shared.clone());
        keep(shared.addAllAbsent(Item.list("plum lime")), shared.indexOf(new Item("lime"), 1));
        keep(List.copyOf(list), List.of(new Item("a")), List.of(new Item("b"), new Item("c"), new Item("d")));
        // Immutable sets and maps iterate in a different order in each run.
        keep(Set.copyOf(list).size(), Set.of(new Item("e")), Set.of(new Item("f"), new Item("g")).size());
        keep(Map.copyOf(new HashMap<>(Map.ofEntries(Map.entry(new Item("h"), new Item("i"))))));
    }
}
