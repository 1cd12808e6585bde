package workloads;

import static workloads.Results.keep;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** Exercises atomic variables, latches and futures. */
final class Atomics {
    private Atomics() {
    }

    static void run() throws InterruptedException, ExecutionException {
        flag(new AtomicBoolean(true));
        counter(new AtomicInteger(10));
        counter(new AtomicLong(10));
        reference(new AtomicReference<>(new Item("pear")));
        references(new AtomicReferenceArray<>(Item.array("pear plum fig")));
        references(new AtomicReferenceArray<>(3));
        CountDownLatch latch = new CountDownLatch(2);
        latch.countDown();
        keep(latch.getCount(), latch.await(0, TimeUnit.SECONDS));
        latch.countDown();
        latch.await();
        CompletableFuture<Item> future = new CompletableFuture<>();
        keep(future.getNow(new Item("spare")), future.complete(new Item("fig")), future.get(), future.isDone());
        keep(future.thenApply(Item::name).join(), CompletableFuture.completedFuture(new Item("lime")).get());
    }

    private static void flag(AtomicBoolean flag) {
        keep(flag.get(), flag.compareAndSet(true, false), flag.compareAndSet(true, false), flag.getAndSet(true));
        flag.set(false);
        flag.lazySet(true);
        keep(flag.compareAndExchange(true, false), flag.getAcquire(), flag.toString());
    }

    private static void counter(AtomicInteger counter) {
        keep(counter.compareAndSet(10, 25), counter.compareAndSet(11, 99), counter.get(), counter.getAndSet(40));
        keep(counter.getAndIncrement(), counter.incrementAndGet(), counter.getAndDecrement());
        keep(counter.decrementAndGet(), counter.getAndAdd(5), counter.addAndGet(-12));
        keep(counter.compareAndExchange(33, 7), counter.getAndUpdate(n -> n * 3), counter.updateAndGet(n -> n - 4));
        keep(counter.getAndAccumulate(6, Integer::sum), counter.accumulateAndGet(80, Math::max));
        counter.set(300);
        counter.lazySet(450);
        keep(counter.intValue(), counter.longValue(), counter.floatValue(), counter.doubleValue(), counter.toString());
    }

    private static void counter(AtomicLong counter) {
        keep(counter.compareAndSet(10, 25), counter.compareAndSet(11, 99), counter.get(), counter.getAndSet(40));
        keep(counter.getAndIncrement(), counter.incrementAndGet(), counter.getAndDecrement());
        keep(counter.decrementAndGet(), counter.getAndAdd(5), counter.addAndGet(-12));
        keep(counter.compareAndExchange(33, 7), counter.getAndUpdate(n -> n * 3), counter.updateAndGet(n -> n - 4));
        keep(counter.getAndAccumulate(6, Long::sum), counter.accumulateAndGet(80, Math::max));
        counter.set(300);
        counter.lazySet(450);
        keep(counter.intValue(), counter.longValue(), counter.floatValue(), counter.doubleValue(), counter.toString());
    }

    private static void reference(AtomicReference<Item> cell) {
        keep(cell.compareAndSet(cell.get(), new Item("plum")), cell.compareAndSet(new Item("leek"), new Item("kale")));
        keep(cell.getAndSet(new Item("fig")), cell.compareAndExchange(cell.getAcquire(), new Item("lime")));
        keep(cell.getAndUpdate(old -> old.plus(new Item("s"))), cell.updateAndGet(old -> new Item(old.name())));
        keep(cell.getAndAccumulate(new Item("a"), Item::plus), cell.accumulateAndGet(new Item("b"), Item::plus));
        cell.set(new Item("date"));
        cell.lazySet(new Item("sloe"));
        keep(cell.toString());
    }

    private static void references(AtomicReferenceArray<Item> cells) {
        cells.set(0, new Item("date"));
        cells.lazySet(1, new Item("sloe"));
        keep(cells.compareAndSet(0, cells.get(0), new Item("kiwi")), cells.getAndSet(2, new Item("yuzu")));
        keep(cells.compareAndSet(1, new Item("leek"), new Item("kale")), cells.length());
        keep(cells.getAndUpdate(0, old -> old.plus(new Item("s"))), cells.updateAndGet(1, old -> new Item(old.name())));
        keep(cells.getAndAccumulate(2, new Item("a"), Item::plus));
        keep(cells.accumulateAndGet(0, new Item("b"), Item::plus), cells.toString());
    }
}
