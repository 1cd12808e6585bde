package java.tracelode;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.invoke.VarHandle;

/** The writer's side of one thread's log: how far it has got, and into which file. */
final class LogFile {
    private final Thread thread;
    private Chunk chunk;
    private int written;
    /** Null until there is a record, so that a thread that runs no recorded code leaves no file. */
    private File path;

    LogFile(Thread thread, Chunk first) {
        this.thread = thread;
        this.chunk = first;
    }

    /** Writes up to {@code limit} complete chunks, and returns their number. */
    int writeFilledChunks(Folder folder, int limit) throws IOException {
        int count = 0;
        while (chunk.next != null && count < limit) {
            writePublished(folder);
            chunk = chunk.next;
            written = 0;
            count++;
        }
        return count;
    }

    /** Writes what is new in the current chunk. */
    void writePublished(Folder folder) throws IOException {
        int length = chunk.length;
        VarHandle.acquireFence();
        if (length > written) {
            folder.writeTemplate();
            if (path == null) {
                path = folder.createLog(thread.getName());
            }
            append(Folder.framed(chunk.bytes, written, length - written));
            written = length;
        }
    }

    /** The number of records in the current chunk. */
    int unfilledRecords() {
        return chunk.records;
    }

    void writeEnd() throws IOException {
        if (path != null) {
            append(Folder.framed(chunk.bytes, 0, 0));
        }
    }

    /** Opens the file each time: a descriptor for each thread could use up those of the program. */
    private void append(byte[] bytes) throws IOException {
        try (OutputStream out = new FileOutputStream(path, true)) {
            out.write(bytes);
        }
    }
}
