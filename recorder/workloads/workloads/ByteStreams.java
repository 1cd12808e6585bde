package workloads;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static workloads.Results.keep;
import static workloads.Results.rejects;
import static workloads.Samples.TEXT;
import static workloads.Samples.bytes;
import static workloads.Samples.stream;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PushbackInputStream;
import java.io.SequenceInputStream;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;

/** Exercises the in-memory and filtering byte streams of java.io. */
final class ByteStreams {
    private ByteStreams() {
    }

    static void run() throws IOException {
        read(stream(TEXT));
        read(new ByteArrayInputStream(bytes(TEXT), 3, 90));
        read(new BufferedInputStream(stream(TEXT)));
        read(new BufferedInputStream(stream(TEXT), 4));
        read(new DataInputStream(stream(TEXT)));
        read(new FilterInputStream(stream(TEXT)) { });
        read(new SequenceInputStream(stream("Re: "), stream(TEXT)));
        read(new SequenceInputStream(Collections.enumeration(List.of(stream("To"), stream("day"), stream(TEXT)))));
        read(singleByteSource());
        PushbackInputStream pushback = new PushbackInputStream(stream(TEXT), 8);
        pushback.unread('>');
        pushback.unread(bytes("cc"));
        pushback.unread(bytes("Fwd: "), 1, 3);
        read(pushback);
        read(new PushbackInputStream(stream(TEXT)));
        writeThrough(sink -> sink);
        writeThrough(BufferedOutputStream::new);
        writeThrough(sink -> new BufferedOutputStream(sink, 4));
        writeThrough(FilterOutputStream::new);
        writeThrough(DataOutputStream::new);
        writeThrough(PrintStream::new);
        writeThrough(ByteStreams::singleByteSink);
        byteArrays();
        data();
        printing();
    }

    /** Drains and closes a stream of at least 60 bytes. */
    static void read(InputStream source) throws IOException {
        try (InputStream in = source) {
            byte[] small = new byte[3];
            byte[] large = new byte[16];
            keep(in.read(), in.read(), in.available(), in.read(small), small, in.read(large, 2, 9), large, in.skip(2));
            if (in.markSupported()) {
                in.mark(32);
                keep(in.readNBytes(10));
                in.reset();
            }
            in.skipNBytes(2);
            keep(in.readNBytes(large, 1, 6), large, in.readNBytes(5), in.readAllBytes(), in.read(), in.read(small));
        }
    }

    /** Fills and closes a stream, with pieces that are both smaller and larger than a small buffer. */
    static void write(OutputStream target) throws IOException {
        try (OutputStream out = target) {
            for (byte letter : bytes("Order")) {
                out.write(letter);
            }
            out.write(bytes(": "));
            out.write(bytes("no. 1207"), 4, 3);
            out.write(bytes(TEXT));
            out.write(bytes("with love from Lisbon"), 5, 12);
            out.flush();
            out.write('\n');
        }
    }

    private static void writeThrough(UnaryOperator<OutputStream> filter) throws IOException {
        ByteArrayOutputStream sink = new ByteArrayOutputStream();
        write(filter.apply(sink));
        keep(sink.toByteArray());
    }

    /** Leaves the bulk methods to InputStream itself. */
    private static InputStream singleByteSource() {
        InputStream source = stream(TEXT);
        return new InputStream() {
            @Override
            public int read() throws IOException {
                return source.read();
            }
        };
    }

    /** Leaves the bulk methods to OutputStream itself. */
    private static OutputStream singleByteSink(OutputStream sink) {
        return new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                sink.write(value);
            }
        };
    }

    @SuppressWarnings("deprecation")
    private static void byteArrays() throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream(2);
        out.writeBytes(bytes("Subject: "));
        keep(stream("pears").transferTo(out), new BufferedInputStream(stream(" and plums")).transferTo(out));
        keep(out.size(), out.toString(), out.toString("UTF-8"), out.toString(ISO_8859_1), out.toString(1));
        ByteArrayOutputStream copy = new ByteArrayOutputStream();
        out.writeTo(copy);
        out.reset();
        keep(copy, out.size());
        rejects(IndexOutOfBoundsException.class, () -> out.write(bytes("short"), 2, 9));
    }

    static void writeValues(DataOutput out) throws IOException {
        out.writeBoolean(true);
        out.writeBoolean(false);
        out.writeByte(-7);
        out.writeByte(201);
        out.writeShort(-1234);
        out.writeShort(50_000);
        out.writeChar('\u20ac');
        out.writeInt(19_700_101);
        out.writeLong(-9_876_543_210L);
        out.writeFloat(2.5f);
        out.writeDouble(Math.PI);
        out.writeUTF("plain");
        out.writeUTF(TEXT);
        out.writeBytes("first line\r\n");
        out.writeChars("wide text");
    }

    /** Reads what {@link #writeValues} wrote, to the end. */
    static void readValues(DataInput in) throws IOException {
        keep(in.readBoolean(), in.readBoolean(), in.readByte(), in.readUnsignedByte(), in.readShort());
        keep(in.readUnsignedShort(), in.readChar(), in.readInt(), in.readLong(), in.readFloat(), in.readDouble());
        keep(in.readUTF(), in.readUTF(), in.readLine(), in.skipBytes(4));
        byte[] whole = new byte[8];
        byte[] part = new byte[8];
        in.readFully(whole);
        in.readFully(part, 1, 6);
        keep(whole, part);
        rejects(EOFException.class, in::readInt);
    }

    private static void data() throws IOException {
        ByteArrayOutputStream sink = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(sink);
        writeValues(out);
        keep(out.size());
        readValues(new DataInputStream(new ByteArrayInputStream(sink.toByteArray())));
    }

    private static void printing() throws IOException {
        ByteArrayOutputStream sink = new ByteArrayOutputStream();
        print(new PrintStream(sink, true, UTF_8));
        print(new PrintStream(sink, false, "UTF-16BE"));
        print(new PrintStream(sink, true));
        keep(sink.toByteArray());
    }

    static void print(PrintStream out) throws IOException {
        out.print(true);
        out.print('x');
        out.print(42);
        out.print(-5_000_000_000L);
        out.print(1.25f);
        out.print(6.02e23);
        out.print("letters".toCharArray());
        out.print("text\n");
        out.print(new Item("pear"));
        out.println();
        out.println(false);
        out.println('y');
        out.println(-17);
        out.println(8_000_000_000L);
        out.println(0.3f);
        out.println(98.6);
        out.println("more letters".toCharArray());
        out.println("a line");
        out.println(new Item("plum"));
        out.printf("%s x%d", new Item("fig"), 300).printf(Locale.US, "%6.2f", 3.5);
        out.format("[%-8s]", "left").format(Locale.US, "%x", 48_879);
        out.append('z').append(new StringBuilder("built")).append("a part of this", 2, 6);
        out.writeBytes(bytes("raw"));
        keep(out.checkError());
        out.close();
    }
}
