package probe;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicLong;

/** Many short threads that share an object, a pool that erases thread locals, and a pending interrupt. */
public final class Threads {
    private static final int THREADS = 200;
    private static final int STEPS = 100_000;

    private long total;

    public static void main(String[] args) throws InterruptedException {
        Threads shared = new Threads();
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            int amount = i;
            threads.add(new Thread(() -> shared.add(amount), "adder " + i));
            threads.get(i).start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println(shared.total + " " + Thread.activeCount());

        AtomicLong pooled = new AtomicLong();
        ForkJoinPool.commonPool().submit(() -> pooled.set(shared.add(1))).join();
        System.out.println(pooled);

        Thread.currentThread().interrupt();
        for (int i = 0; i < STEPS; i++) {
            shared.add(1);
        }
        System.out.println(shared.total + " " + Thread.interrupted());
    }

    public synchronized long add(long amount) {
        total += amount;
        return total;
    }
}
