package java.tracelode;

/** A buffer that one thread fills with records while the writer thread reads the part that is published. */
final class Chunk {
    final byte[] bytes;
    /** The published bytes, which are whole records. */
    int length;
    /** How often records were published; a start and its parameters count once. */
    int records;
    /** Set when this chunk is complete. */
    volatile Chunk next;

    Chunk(int capacity) {
        bytes = new byte[capacity];
    }

    int room() {
        return bytes.length - length;
    }

    /** Writes a varint and returns its end. */
    int put(int offset, long value) {
        byte[] target = bytes;
        int end = offset;
        long rest = value;
        while (rest >= 0x80) {
            target[end++] = (byte) (rest | 0x80);
            rest >>>= 7;
        }
        target[end] = (byte) rest;
        return end + 1;
    }
}
