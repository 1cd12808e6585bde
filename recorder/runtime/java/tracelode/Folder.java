package java.tracelode;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Random;
import java.util.zip.CRC32;

/** The folder of one JVM's recording, and the framing of the files in it. */
final class Folder {
    private static final int CHUNK_HEADER_BYTES = 12;
    private static final int MAX_THREAD_NAME = 1024;

    private final String token;
    private final File path;
    private final Object templateLock = new Object();
    private StringBuilder unwrittenTemplate = new StringBuilder();
    private int logs;

    Folder(File parent) throws IOException {
        token = Long.toHexString(new Random().nextLong() | Long.MIN_VALUE);
        path = new File(parent, "jvm-" + token).getAbsoluteFile();
        parent.mkdirs();
        if (!path.mkdir()) {
            throw new IOException("cannot create " + path);
        }
        appendToTemplate("tracelode-template 1 " + token + "\n");
        writeTemplate();
    }

    /** A chunk of a log around the given payload. */
    static byte[] framed(byte[] bytes, int offset, int length) {
        CRC32 crc = new CRC32();
        crc.update(bytes, offset, length);
        return ByteBuffer.allocate(CHUNK_HEADER_BYTES + length).order(ByteOrder.LITTLE_ENDIAN)
            .putInt(length).putInt(~length).putInt((int) crc.getValue()).put(bytes, offset, length).array();
    }

    /** Any thread may call this. The lines reach the file before any record that is published later. */
    void appendToTemplate(String lines) {
        synchronized (templateLock) {
            unwrittenTemplate.append(lines);
        }
    }

    void writeTemplate() throws IOException {
        StringBuilder lines;
        synchronized (templateLock) {
            if (unwrittenTemplate.length() == 0) {
                return;
            }
            lines = unwrittenTemplate;
            unwrittenTemplate = new StringBuilder();
        }
        try (OutputStream out = new FileOutputStream(new File(path, "sites.template"), true)) {
            out.write(lines.toString().getBytes(StandardCharsets.UTF_8));
        }
    }

    /** Creates the next log with its header. */
    File createLog(String threadName) throws IOException {
        // A chunk of length 0 would read as the end.
        String name = threadName == null || threadName.isEmpty() ? "unnamed" : threadName;
        byte[] nameBytes = name.substring(0, Math.min(name.length(), MAX_THREAD_NAME)).getBytes(StandardCharsets.UTF_8);
        File log = new File(path, "thread-" + logs++ + ".tlog");
        try (OutputStream out = new FileOutputStream(log)) {
            out.write(("TLOG\1" + token).getBytes(StandardCharsets.UTF_8));
            out.write(framed(nameBytes, 0, nameBytes.length));
        }
        return log;
    }
}
