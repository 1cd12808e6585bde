package java.tracelode;

import java.lang.invoke.VarHandle;
import jdk.internal.vm.annotation.DontInline;

/** One thread's recorded frames and the records that it writes. Only that thread calls it. */
public final class ThreadLog {
    private static final int MAX_DEPTH = 1 << 20;
    private static final int MAX_RECORD_BYTES = 20;
    private static final int FIRST_CHUNK_BYTES = 512;
    private static final int CHUNK_BYTES = 64 << 10;
    private static final int IDS_PER_BLOCK = 256;

    /** While set, methods that start are not recorded. A field, because setting it must not overflow the stack. */
    public boolean muted;

    final Thread thread;
    final LogFile file;
    /** Set by the writer once the thread has died and its file is complete. */
    volatile boolean isRetired;

    /** The frame at depth 0 stands for the unrecorded code at the bottom of the thread. */
    private Frame[] frames = {new Frame(this, 0)};
    private int depth;

    private Chunk chunk = new Chunk(FIRST_CHUNK_BYTES);
    /** The end of the records that are written but not yet published. */
    private int staged;

    private long nextId;
    private long idsEnd;

    ThreadLog(Thread thread) {
        this.thread = thread;
        this.file = new LogFile(thread, chunk);
    }

    Frame top() {
        return frames[depth];
    }

    /** The frame for a method that the given one calls, or null at the limit of the format. */
    Frame above(Frame caller) {
        int next = caller.depth + 1;
        if (next == frames.length) {
            if (next == MAX_DEPTH) {
                return null;
            }
            Frame[] more = new Frame[2 * next];
            for (int i = 0; i < more.length; i++) {
                more[i] = i < next ? frames[i] : new Frame(this, i);
            }
            frames = more;
        }
        return frames[next];
    }

    /** Publishes the staged start of a frame. */
    void push(Frame frame) {
        publish(staged);
        depth = frame.depth;
    }

    /** Ends a frame with the given site. */
    void pop(Frame frame, int site) {
        if (frame.depth <= depth) {
            record(frame, site);
            depth = frame.depth - 1;
            frame.receiver = null;
        }
    }

    /** Ends a frame with an exception, and with it the constructors that are chained to it and cannot catch. */
    void unwind(Frame frame) {
        Frame dying = frame;
        pop(dying, TracedMethod.UNWIND);
        while (dying.isChained) {
            dying = frames[dying.depth - 1];
            pop(dying, TracedMethod.UNWIND);
        }
    }

    void record(Frame frame, int site) {
        if (isReady(frame) || prepare(frame)) {
            publish(chunk.put(chunk.length, frame.firstSite + site));
        }
    }

    void record(Frame frame, int site, long operand) {
        if (isReady(frame) || prepare(frame)) {
            Chunk target = chunk;
            publish(target.put(target.put(target.length, frame.firstSite + site), operand));
        }
    }

    void record(Frame frame, int site, int index, long id) {
        if (isReady(frame) || prepare(frame)) {
            Chunk target = chunk;
            publish(target.put(target.put(target.put(target.length, frame.firstSite + site), index), id));
        }
    }

    /** Makes room for records that are published together or not at all. */
    void beginRecords(int count) {
        if (chunk.room() < count * MAX_RECORD_BYTES) {
            nextChunk();
        }
        staged = chunk.length;
    }

    void stage(int site) {
        staged = chunk.put(staged, site);
    }

    void stage(int site, long id) {
        staged = chunk.put(chunk.put(staged, site), id);
    }

    /** The object's id, or 0 for a value. */
    long idOf(Object object) {
        if (object == null || ObjectIds.isValueClass(object.getClass())) {
            return 0;
        }
        long id = ObjectIds.get(object);
        return id != 0 ? id : ObjectIds.putIfAbsent(object, drawId());
    }

    long drawId() {
        if (nextId == idsEnd) {
            nextId = ObjectIds.reserve(IDS_PER_BLOCK);
            idsEnd = nextId + IDS_PER_BLOCK;
        }
        return nextId++;
    }

    private boolean isReady(Frame frame) {
        return frame.depth == depth && chunk.room() >= MAX_RECORD_BYTES;
    }

    /** Unwinds the frames whose own probes failed, and makes room. False if the frame itself has ended. */
    @DontInline
    private boolean prepare(Frame frame) {
        while (depth > frame.depth) {
            pop(top(), TracedMethod.UNWIND);
        }
        beginRecords(1);
        return depth == frame.depth;
    }

    private void publish(int end) {
        // The writer thread must not see the length before the bytes.
        VarHandle.releaseFence();
        chunk.length = end;
        chunk.records++;
    }

    @DontInline
    private void nextChunk() {
        Chunk full = chunk;
        Chunk empty = new Chunk(CHUNK_BYTES);
        if (Recording.isStopped()) {
            chunk = empty;
            return;
        }
        full.next = empty;
        chunk = empty;
        Recording.chunkFilled(full.records);
    }
}
