package workloads;

import static workloads.Results.keep;
import static workloads.Results.rejects;

import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedList;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Spliterator;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Exercises optionals, spliterators and streams. */
final class Pipelines {
    private Pipelines() {
    }

    static void run() {
        optional(Optional.of(new Item("pear")));
        optional(Optional.ofNullable(new Item("fig")));
        optional(Optional.ofNullable(null));
        optional(OptionalInt.of(42));
        optional(OptionalInt.empty());
        optional(OptionalLong.of(5_000_000_000L));
        optional(OptionalLong.empty());
        optional(OptionalDouble.of(2.5));
        optional(OptionalDouble.empty());
        split(Item.list("pear plum fig lime").spliterator());
        split(new LinkedList<>(Item.list("pear plum fig lime")).spliterator());
        split(new HashSet<>(Item.list("pear plum fig lime")).spliterator());
        split(Arrays.spliterator(Item.array("pear plum fig lime")));
        split(Arrays.spliterator(new int[] {3, 1, 4, 15}));
        split(Arrays.spliterator(new long[] {2, 7, 18, 28}));
        split(Arrays.spliterator(new double[] {1.5, 0.25, 8, 6}));
        streams();
    }

    private static void optional(Optional<Item> value) {
        keep(value.isPresent(), value.isEmpty(), value.orElse(new Item("old")), value.orElseGet(() -> new Item("new")));
        keep(value.map(Item::name), value.flatMap(item -> Optional.of(item.count())), value.stream().toList());
        keep(value.filter(item -> item.count() > 3), value.or(() -> Optional.of(new Item("other"))));
        keep(value.toString(), value.hashCode(), value.equals(Optional.of(new Item("pear"))));
        value.ifPresent(Item::restock);
        value.ifPresentOrElse(Results::keep, () -> keep("empty"));
        if (value.isPresent()) {
            keep(value.get(), value.orElseThrow(), value.orElseThrow(IllegalStateException::new));
        } else {
            rejects(NoSuchElementException.class, value::get);
        }
    }

    private static void optional(OptionalInt value) {
        keep(value.isPresent(), value.isEmpty(), value.orElse(-1), value.orElseGet(() -> -2), value.stream().sum());
        keep(value.toString(), value.hashCode(), value.equals(OptionalInt.of(42)));
        value.ifPresent(Results::keep);
        value.ifPresentOrElse(Results::keep, () -> keep("empty"));
        if (value.isPresent()) {
            keep(value.getAsInt(), value.orElseThrow(), value.orElseThrow(IllegalStateException::new));
        } else {
            rejects(NoSuchElementException.class, value::getAsInt);
        }
    }

    private static void optional(OptionalLong value) {
        keep(value.isPresent(), value.isEmpty(), value.orElse(-1L), value.orElseGet(() -> -2L), value.stream().sum());
        keep(value.toString(), value.hashCode(), value.equals(OptionalLong.of(5_000_000_000L)));
        value.ifPresent(Results::keep);
        value.ifPresentOrElse(Results::keep, () -> keep("empty"));
        if (value.isPresent()) {
            keep(value.getAsLong(), value.orElseThrow(), value.orElseThrow(IllegalStateException::new));
        } else {
            rejects(NoSuchElementException.class, value::getAsLong);
        }
    }

    private static void optional(OptionalDouble value) {
        keep(value.isPresent(), value.isEmpty(), value.orElse(-1.0), value.orElseGet(() -> -2.0), value.stream().sum());
        keep(value.toString(), value.hashCode(), value.equals(OptionalDouble.of(2.5)));
        value.ifPresent(Results::keep);
        value.ifPresentOrElse(Results::keep, () -> keep("empty"));
        if (value.isPresent()) {
            keep(value.getAsDouble(), value.orElseThrow(), value.orElseThrow(IllegalStateException::new));
        } else {
            rejects(NoSuchElementException.class, value::getAsDouble);
        }
    }

    private static void split(Spliterator<?> rest) {
        keep(rest.estimateSize(), rest.getExactSizeIfKnown(), rest.characteristics(), rest.tryAdvance(Results::keep));
        Spliterator<?> prefix = rest.trySplit();
        if (prefix != null) {
            prefix.forEachRemaining(Results::keep);
        }
        rest.forEachRemaining(Results::keep);
        keep(rest.tryAdvance(Results::keep));
    }

    private static Stream<Item> fruit() {
        return Item.list("pear plum fig apple fig").stream();
    }

    private static void streams() {
        keep(fruit().filter(item -> item.count() > 3).map(Item::name).collect(Collectors.joining(", ")));
        keep(fruit().distinct().sorted().skip(1).limit(2).peek(Item::restock).toArray(), fruit().count());
        keep(fruit().flatMap(item -> Stream.of(item, new Item("leaf"))).collect(Collectors.toList()));
        keep(fruit().reduce(Item::plus), fruit().reduce(new Item("all"), Item::plus), fruit().findFirst());
        keep(fruit().min(Item::compareTo), fruit().max(Item::compareTo), fruit().findAny(), fruit().iterator().next());
        keep(fruit().anyMatch(item -> item.count() > 4), fruit().allMatch(item -> item.count() > 4));
        keep(fruit().mapToInt(Item::count).sum(), fruit().collect(Collectors.groupingBy(Item::count)));
        keep(fruit().takeWhile(item -> item.count() > 3).toArray(Item[]::new), UnaryOperator.identity().apply("same"));
        Stream.concat(fruit(), Stream.of(new Item("kiwi"))).sorted(Comparator.reverseOrder()).forEach(Results::keep);
    }
}
