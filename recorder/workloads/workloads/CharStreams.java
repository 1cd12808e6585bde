package workloads;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static workloads.Results.keep;
import static workloads.Results.rejects;
import static workloads.Samples.TEXT;
import static workloads.Samples.stream;

import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.ByteArrayOutputStream;
import java.io.CharArrayReader;
import java.io.CharArrayWriter;
import java.io.FilterReader;
import java.io.FilterWriter;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.LineNumberReader;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.PushbackReader;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.CharBuffer;
import java.util.Locale;
import java.util.function.UnaryOperator;

/** Exercises the readers and writers of java.io. */
final class CharStreams {
    private CharStreams() {
    }

    static void run() throws IOException {
        read(new StringReader(TEXT));
        read(new CharArrayReader(TEXT.toCharArray()));
        read(new CharArrayReader(TEXT.toCharArray(), 2, 90));
        read(new BufferedReader(new StringReader(TEXT)));
        read(new BufferedReader(new StringReader(TEXT), 4));
        read(new LineNumberReader(new StringReader(TEXT)));
        read(new FilterReader(new StringReader(TEXT)) { });
        read(new InputStreamReader(stream("Plain words in the default charset, enough of them for every read.")));
        read(new InputStreamReader(stream(TEXT), UTF_8));
        read(new InputStreamReader(stream(TEXT), "ISO-8859-1"));
        read(new InputStreamReader(stream(TEXT), UTF_8.newDecoder()));
        keep(new InputStreamReader(stream(TEXT), UTF_8).getEncoding());
        PushbackReader pushback = new PushbackReader(new StringReader(TEXT), 8);
        pushback.unread('>');
        pushback.unread("cc".toCharArray());
        pushback.unread("Fwd: ".toCharArray(), 1, 3);
        read(pushback);
        lines(new BufferedReader(new StringReader(TEXT)));
        lines(new BufferedReader(new StringReader(TEXT), 8));
        LineNumberReader numbered = new LineNumberReader(new StringReader(TEXT), 16);
        numbered.setLineNumber(40);
        lines(numbered);
        keep(numbered.getLineNumber());
        writeThrough(sink -> sink);
        writeThrough(BufferedWriter::new);
        writeThrough(sink -> new BufferedWriter(sink, 4));
        writeThrough(sink -> new FilterWriter(sink) { });
        writeThrough(PrintWriter::new);
        inMemoryWriters();
        encodingWriters();
    }

    /** Drains and closes a reader of at least 60 characters. */
    static void read(Reader source) throws IOException {
        try (Reader in = source) {
            char[] small = new char[3];
            char[] large = new char[16];
            CharBuffer buffer = CharBuffer.allocate(6);
            keep(in.read(), in.read(), in.ready(), in.read(small), small, in.read(large, 2, 9), large, in.skip(2));
            if (in.markSupported()) {
                in.mark(32);
                keep(in.read(large), large);
                in.reset();
            }
            StringWriter rest = new StringWriter();
            keep(in.read(buffer), buffer.flip(), in.transferTo(rest), rest, in.read(), in.read(small));
        }
    }

    /** Fills and closes a writer, with pieces that are both smaller and larger than a small buffer. */
    static void write(Writer target) throws IOException {
        try (Writer out = target) {
            for (char letter : "Order".toCharArray()) {
                out.write(letter);
            }
            out.write(": ".toCharArray());
            out.write("no. 1207".toCharArray(), 4, 3);
            out.write("packed and labelled".toCharArray());
            out.write(TEXT);
            out.write("with love from Lisbon", 5, 12);
            out.flush();
            out.append('!').append(new StringBuilder("P.S.")).append("see you soon", 4, 7);
        }
    }

    private static void lines(BufferedReader in) throws IOException {
        keep(in.readLine(), in.readLine(), in.readLine(), in.lines().toList(), in.readLine());
        in.close();
        rejects(IOException.class, in::readLine);
    }

    private static void writeThrough(UnaryOperator<Writer> filter) throws IOException {
        StringWriter sink = new StringWriter();
        write(filter.apply(sink));
        keep(sink.toString(), sink.getBuffer());
    }

    private static void inMemoryWriters() throws IOException {
        CharArrayWriter roomy = new CharArrayWriter();
        CharArrayWriter tight = new CharArrayWriter(2);
        StringWriter copy = new StringWriter(4);
        write(roomy);
        write(tight);
        tight.writeTo(copy);
        tight.reset();
        try (BufferedWriter buffered = new BufferedWriter(copy)) {
            buffered.newLine();
        }
        print(new PrintWriter(copy, true));
        keep(roomy.toCharArray(), roomy.toString(), roomy.size(), tight.size(), copy);
    }

    private static void encodingWriters() throws IOException {
        ByteArrayOutputStream sink = new ByteArrayOutputStream();
        write(new OutputStreamWriter(sink, UTF_8));
        write(new OutputStreamWriter(sink, "ISO-8859-1"));
        write(new OutputStreamWriter(sink, UTF_16.newEncoder()));
        print(new PrintWriter(new OutputStreamWriter(sink)));
        print(new PrintWriter(sink));
        print(new PrintWriter(sink, true));
        print(new PrintWriter(sink, true, UTF_8));
        keep(sink.toByteArray(), new OutputStreamWriter(sink, UTF_8).getEncoding());
    }

    static void print(PrintWriter out) {
        out.print(false);
        out.print('#');
        out.print(1207);
        out.print(31_536_000_000L);
        out.print(-0.5f);
        out.print(1.6e-19);
        out.print("label".toCharArray());
        out.print("note");
        out.print(new Item("quince"));
        out.println();
        out.println(true);
        out.println('$');
        out.println(-3);
        out.println(-86_400_000L);
        out.println(9.81f);
        out.println(273.15);
        out.println("footer".toCharArray());
        out.println("the end");
        out.println(new Item("lime"));
        out.printf("%s=%d", new Item("kiwi"), 450).printf(Locale.US, "%.1f", 7.25);
        out.format("<%8s>", "right").format(Locale.US, "%o", 493);
        keep(out.checkError());
        out.close();
    }
}
