package workloads;

import com.google.common.collect.testing.ListTestSuiteBuilder;
import com.google.common.collect.testing.TestStringListGenerator;
import com.google.common.collect.testing.TestsForListsInJavaUtil;
import com.google.common.collect.testing.TestsForMapsInJavaUtil;
import com.google.common.collect.testing.TestsForQueuesInJavaUtil;
import com.google.common.collect.testing.TestsForSetsInJavaUtil;
import com.google.common.collect.testing.features.CollectionFeature;
import com.google.common.collect.testing.features.CollectionSize;
import com.google.common.collect.testing.features.ListFeature;
import com.google.common.collect.testing.testers.CollectionAddAllTester;
import com.google.common.collect.testing.testers.CollectionAddTester;
import com.google.common.collect.testing.testers.MapMergeTester;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import java.util.Vector;
import java.util.function.Supplier;
import junit.framework.Test;

/** Names the suites that guava-testlib generates for the JDK. Building one is costly, so each is built on demand. */
final class SuiteCatalog {
    private SuiteCatalog() {
    }

    static Map<String, Supplier<Test>> all() {
        Map<String, Supplier<Test>> suites = new LinkedHashMap<>();
        addLists(suites);
        addSets(suites);
        addMaps(suites);
        addQueues(suites);
        return suites;
    }

    private static void addLists(Map<String, Supplier<Test>> suites) {
        TestsForListsInJavaUtil lists = new TestsForListsInJavaUtil();
        suites.put("list/EmptyList", lists::testsForEmptyList);
        suites.put("list/SingletonList", lists::testsForSingletonList);
        suites.put("list/ArraysAsList", lists::testsForArraysAsList);
        suites.put("list/ArrayList", lists::testsForArrayList);
        suites.put("list/LinkedList", lists::testsForLinkedList);
        suites.put("list/CopyOnWriteArrayList", lists::testsForCopyOnWriteArrayList);
        suites.put("list/UnmodifiableList", lists::testsForUnmodifiableList);
        suites.put("list/CheckedList", lists::testsForCheckedList);
        suites.put("list/AbstractList", lists::testsForAbstractList);
        suites.put("list/AbstractSequentialList", lists::testsForAbstractSequentialList);
        suites.put("list/Vector", () -> vectorSuite("Vector", Vector::new));
        suites.put("list/Stack", () -> vectorSuite("Stack", Stack::new));
    }

    private static void addSets(Map<String, Supplier<Test>> suites) {
        TestsForSetsInJavaUtil sets = new TestsForSetsInJavaUtil();
        suites.put("set/EmptySet", sets::testsForEmptySet);
        suites.put("set/EmptySortedSet", sets::testsForEmptySortedSet);
        suites.put("set/EmptyNavigableSet", sets::testsForEmptyNavigableSet);
        suites.put("set/SingletonSet", sets::testsForSingletonSet);
        suites.put("set/HashSet", sets::testsForHashSet);
        suites.put("set/BadlyCollidingHashSet", sets::testsForBadlyCollidingHashSet);
        suites.put("set/LinkedHashSet", sets::testsForLinkedHashSet);
        suites.put("set/EnumSet", sets::testsForEnumSet);
        suites.put("set/TreeSetNatural", sets::testsForTreeSetNatural);
        suites.put("set/TreeSetWithComparator", sets::testsForTreeSetWithComparator);
        suites.put("set/CopyOnWriteArraySet", sets::testsForCopyOnWriteArraySet);
        suites.put("set/ConcurrentSkipListSetNatural", sets::testsForConcurrentSkipListSetNatural);
        suites.put("set/ConcurrentSkipListSetWithComparator", sets::testsForConcurrentSkipListSetWithComparator);
        suites.put("set/UnmodifiableSet", sets::testsForUnmodifiableSet);
        suites.put("set/UnmodifiableNavigableSet", sets::testsForUnmodifiableNavigableSet);
        suites.put("set/CheckedSet", sets::testsForCheckedSet);
        suites.put("set/CheckedSortedSet", sets::testsForCheckedSortedSet);
        suites.put("set/CheckedNavigableSet", sets::testsForCheckedNavigableSet);
        suites.put("set/SynchronizedNavigableSet", sets::testsForSynchronizedNavigableSet);
        suites.put("set/AbstractSet", sets::testsForAbstractSet);
    }

    private static void addMaps(Map<String, Supplier<Test>> suites) {
        TestsForMapsInJavaUtil maps = new MapTests();
        suites.put("map/EmptyMap", maps::testsForEmptyMap);
        suites.put("map/EmptySortedMap", maps::testsForEmptySortedMap);
        suites.put("map/EmptyNavigableMap", maps::testsForEmptyNavigableMap);
        suites.put("map/SingletonMap", maps::testsForSingletonMap);
        suites.put("map/HashMap", maps::testsForHashMap);
        suites.put("map/Hashtable", maps::testsForHashtable);
        suites.put("map/LinkedHashMap", maps::testsForLinkedHashMap);
        suites.put("map/EnumMap", maps::testsForEnumMap);
        suites.put("map/TreeMapNatural", maps::testsForTreeMapNatural);
        suites.put("map/TreeMapWithComparator", maps::testsForTreeMapWithComparator);
        suites.put("map/ConcurrentHashMap", maps::testsForConcurrentHashMap);
        suites.put("map/ConcurrentSkipListMapNatural", maps::testsForConcurrentSkipListMapNatural);
        suites.put("map/ConcurrentSkipListMapWithComparator", maps::testsForConcurrentSkipListMapWithComparator);
        suites.put("map/UnmodifiableMap", maps::testsForUnmodifiableMap);
        suites.put("map/UnmodifiableSortedMap", maps::testsForUnmodifiableSortedMap);
        suites.put("map/UnmodifiableNavigableMap", maps::testsForUnmodifiableNavigableMap);
        suites.put("map/CheckedMap", maps::testsForCheckedMap);
        suites.put("map/CheckedSortedMap", maps::testsForCheckedSortedMap);
        suites.put("map/CheckedNavigableMap", maps::testsForCheckedNavigableMap);
        suites.put("map/SynchronizedNavigableMap", maps::testsForSynchronizedNavigableMap);
    }

    private static void addQueues(Map<String, Supplier<Test>> suites) {
        TestsForQueuesInJavaUtil queues = new TestsForQueuesInJavaUtil();
        suites.put("queue/ArrayDeque", queues::testsForArrayDeque);
        suites.put("queue/LinkedList", queues::testsForLinkedList);
        suites.put("queue/PriorityQueue", queues::testsForPriorityQueue);
        suites.put("queue/CheckedQueue", queues::testsForCheckedQueue);
        suites.put("queue/ArrayBlockingQueue", queues::testsForArrayBlockingQueue);
        suites.put("queue/LinkedBlockingQueue", queues::testsForLinkedBlockingQueue);
        suites.put("queue/LinkedBlockingDeque", queues::testsForLinkedBlockingDeque);
        suites.put("queue/PriorityBlockingQueue", queues::testsForPriorityBlockingQueue);
        suites.put("queue/ConcurrentLinkedQueue", queues::testsForConcurrentLinkedQueue);
        suites.put("queue/ConcurrentLinkedDeque", queues::testsForConcurrentLinkedDeque);
    }

    private static Test vectorSuite(String name, Supplier<List<String>> empty) {
        TestStringListGenerator generator = new TestStringListGenerator() {
            @Override
            protected List<String> create(String[] elements) {
                List<String> list = empty.get();
                Collections.addAll(list, elements);
                return list;
            }
        };
        return ListTestSuiteBuilder.using(generator)
            .named(name)
            .withFeatures(ListFeature.GENERAL_PURPOSE, CollectionFeature.ALLOWS_NULL_VALUES,
                CollectionFeature.FAILS_FAST_ON_CONCURRENT_MODIFICATION, CollectionFeature.SERIALIZABLE,
                CollectionSize.ANY)
            .createTestSuite();
    }

    /** Leaves out the cases that the JDK itself fails, so that any failure points at the recorder. */
    private static final class MapTests extends TestsForMapsInJavaUtil {
        /** Hashtable.merge accepts a null value. */
        @Override
        protected Collection<Method> suppressForHashtable() {
            return List.of(MapMergeTester.getMergeNullValueMethod());
        }

        /** The entry set of ConcurrentHashMap supports additions. */
        @Override
        protected Collection<Method> suppressForConcurrentHashMap() {
            return List.of(CollectionAddTester.getAddUnsupportedNotPresentMethod(),
                CollectionAddAllTester.getAddAllUnsupportedNonePresentMethod(),
                CollectionAddAllTester.getAddAllUnsupportedSomePresentMethod());
        }
    }
}
