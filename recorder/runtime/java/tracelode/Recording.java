package java.tracelode;

import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.nio.charset.StandardCharsets;

/**
 * The life of this JVM's recording. A thread of its own does the writing, because a thread of the program may be short
 * of stack, or in the middle of the very library code that writing needs.
 */
public final class Recording {
    /** How many filled chunks may wait for the writer before the program has to. */
    private static final int MAX_BACKLOG = 32;
    private static final long FLUSH_NANOS = 1_000_000_000;
    private static final long IDLE_MILLIS = 250;
    /** Held while writing. */
    private static final Object FILES = new Object();
    /** Guards the counts, and wakes the writer. */
    private static final Object COUNTS = new Object();

    private static Folder folder;
    private static boolean isClosed;
    private static long recordsLeft;
    private static volatile int backlog;
    private static volatile boolean isStopped;

    private Recording() {
    }

    /** Creates the recording's folder in {@code out} and starts the writer. */
    public static void open(File out, long maxRecords) throws IOException, ClassNotFoundException {
        recordsLeft = maxRecords;
        folder = new Folder(out);
        warmUp();
        // In the root group, the program's own counts of threads do not see it.
        ThreadGroup root = Thread.currentThread().getThreadGroup();
        while (root.getParent() != null) {
            root = root.getParent();
        }
        Thread writer = new Thread(root, "tracelode-writer") {
            @Override
            public void run() {
                Threads.currentLog().muted = true;
                try {
                    writeUntilStopped();
                } finally {
                    close();
                }
            }
        };
        writer.setDaemon(true);
        writer.start();
    }

    /** Adds whole lines to the template. */
    public static void appendToTemplate(String lines) {
        folder.appendToTemplate(lines);
    }

    /** Whether methods that start from now on go unrecorded. */
    public static boolean isStopped() {
        return isStopped;
    }

    /** Writes all that was recorded, and ends every log. */
    public static void close() {
        Threads.currentLog().muted = true;
        isStopped = true;
        synchronized (FILES) {
            write(true, true);
            isClosed = true;
        }
    }

    /** Prints past {@code System.err}, which the program may have replaced or locked. */
    public static void warn(String message) {
        byte[] line = ("tracelode: " + message + "\n").getBytes(StandardCharsets.UTF_8);
        try {
            new FileOutputStream(FileDescriptor.err).write(line);
        } catch (IOException | SecurityException e) {
            // There is nowhere left to say it.
        }
    }

    static void fail(Throwable cause) {
        isStopped = true;
        synchronized (FILES) {
            isClosed = true;
        }
        warn("the recording stopped, and the program goes on: "
            + (cause instanceof IOException ? cause.getMessage() : cause));
    }

    /** Tells the writer of a complete chunk, and waits if it is far behind. */
    static void chunkFilled(int records) {
        synchronized (COUNTS) {
            backlog++;
            spend(records);
            COUNTS.notifyAll();
        }
        // Object.wait would swallow the program's interrupts, and parking would take its permits.
        while (backlog > MAX_BACKLOG && !isStopped) {
            synchronized (FILES) {
                Thread.onSpinWait();
            }
            Thread.yield();
        }
    }

    /** A probe that had to load or initialise a class could meet itself on the way, or overflow the stack for good. */
    private static void warmUp() throws ClassNotFoundException {
        String[] classes = {
            "Call", "ObjectIds", "ObjectIds$Entry", "Probes", "Route", "Routes", "Routes$Known", "Starts", "Switch",
        };
        for (String name : classes) {
            Class.forName("java.tracelode." + name);
        }
        // What a stack walk that overflows the stack throws.
        Class.forName("java.lang.InternalError");
        Class.forName("java.lang.reflect.InvocationTargetException");
        // Its initialiser calls library code, which the first probe would record in the middle of its own record.
        VarHandle.releaseFence();
        NativeStack.warmUp();
        Folder.framed(new byte[1], 0, 1);
    }

    private static void spend(int records) {
        synchronized (COUNTS) {
            recordsLeft -= records;
            if (recordsLeft <= 0) {
                isStopped = true;
            }
        }
    }

    private static void writeUntilStopped() {
        long lastFlush = System.nanoTime();
        while (!isStopped) {
            awaitWork();
            boolean flush = System.nanoTime() - lastFlush >= FLUSH_NANOS;
            if (flush) {
                lastFlush = System.nanoTime();
            }
            synchronized (FILES) {
                write(flush, false);
            }
        }
    }

    private static void awaitWork() {
        synchronized (COUNTS) {
            try {
                if (backlog <= 0) {
                    COUNTS.wait(IDLE_MILLIS);
                }
            } catch (InterruptedException e) {
                // Some programs interrupt every thread that they find. This one still has work to do.
            }
        }
    }

    private static void write(boolean flush, boolean end) {
        if (isClosed) {
            return;
        }
        try {
            folder.writeTemplate();
            boolean anyDied = false;
            for (ThreadLog log : Threads.snapshot()) {
                write(log, flush, end);
                anyDied |= log.isRetired;
            }
            if (anyDied) {
                Threads.rebuild();
            }
        } catch (IOException | RuntimeException | VirtualMachineError e) {
            fail(e);
        }
    }

    private static void write(ThreadLog log, boolean flush, boolean end) throws IOException {
        boolean hasDied = !log.thread.isAlive();
        // A thread that fills chunks as fast as they are written must not keep the others waiting for ever.
        int chunks = log.file.writeFilledChunks(folder, end || hasDied ? Integer.MAX_VALUE : MAX_BACKLOG);
        synchronized (COUNTS) {
            backlog -= chunks;
        }
        if (flush || hasDied) {
            log.file.writePublished(folder);
        }
        if (end || hasDied) {
            log.file.writeEnd();
            spend(log.file.unfilledRecords());
        }
        log.isRetired = hasDied;
    }
}
