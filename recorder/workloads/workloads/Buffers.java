package workloads;

import static workloads.Results.keep;
import static workloads.Results.rejects;
import static workloads.Samples.bytes;

import java.io.IOException;
import java.nio.Buffer;
import java.nio.BufferOverflowException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ReadOnlyBufferException;
import java.nio.ShortBuffer;

/** Exercises the heap buffers of java.nio. Their element types share no interface, hence one method for each. */
final class Buffers {
    private Buffers() {
    }

    static void run() throws IOException {
        byteElements(ByteBuffer.allocate(16));
        charElements(CharBuffer.allocate(16));
        shortElements(ShortBuffer.allocate(16));
        intElements(IntBuffer.allocate(16));
        longElements(LongBuffer.allocate(16));
        floatElements(FloatBuffer.allocate(16));
        doubleElements(DoubleBuffer.allocate(16));
        views(ByteOrder.BIG_ENDIAN);
        views(ByteOrder.LITTLE_ENDIAN);
        text(CharBuffer.wrap("a string of text"));
        text(CharBuffer.wrap(new StringBuilder("part of a builder"), 2, 15));
        text(CharBuffer.allocate(40).put("Dear ").put("to Ana and Bo", 3, 6).append(',').append("hello").flip());
        text(CharBuffer.allocate(20).append(new StringBuilder("see you on Monday"), 4, 17).flip());
        rejects(BufferOverflowException.class, () -> ByteBuffer.allocate(2).putInt(7));
        rejects(BufferUnderflowException.class, () -> ByteBuffer.wrap(bytes("abc")).getLong());
        rejects(ReadOnlyBufferException.class, () -> CharBuffer.wrap("fixed").put('x'));
    }

    private static void views(ByteOrder order) {
        charElements(ByteBuffer.allocate(128).order(order).asCharBuffer());
        shortElements(ByteBuffer.allocate(128).order(order).asShortBuffer());
        intElements(ByteBuffer.allocate(128).order(order).asIntBuffer());
        longElements(ByteBuffer.allocate(128).order(order).asLongBuffer());
        floatElements(ByteBuffer.allocate(128).order(order).asFloatBuffer());
        doubleElements(ByteBuffer.allocate(128).order(order).asDoubleBuffer());
        ByteBuffer packet = ByteBuffer.allocate(64).order(order);
        packet.putChar('k').putShort((short) 443).putInt(70_000).putLong(-1L << 35).putFloat(0.5f).putDouble(12.75);
        packet.putChar(30, 'q').putShort(32, (short) -2).putInt(34, 99).putLong(38, 77L);
        packet.putFloat(46, 3.25f).putDouble(50, -1e-3).rewind();
        keep(packet.getChar(), packet.getShort(), packet.getInt(), packet.getLong(), packet.getFloat());
        keep(packet.getDouble(), packet.getChar(30), packet.getShort(32), packet.getInt(34), packet.getLong(38));
        keep(packet.getFloat(46), packet.getDouble(50), packet.arrayOffset());
    }

    private static void text(CharBuffer text) throws IOException {
        CharBuffer target = CharBuffer.allocate(32);
        keep(text.length(), text.isEmpty(), text.charAt(2), text.subSequence(1, 5), text.toString());
        keep(text.chars().sum(), text.get(), text.read(target), target.flip());
    }

    private static void cursor(Buffer buffer) {
        keep(buffer.capacity(), buffer.position(), buffer.limit(), buffer.remaining(), buffer.hasRemaining());
        keep(buffer.isDirect(), buffer.isReadOnly(), buffer.limit(9).position(2).mark().position(5).reset().toString());
        keep(buffer.rewind().remaining(), buffer.clear().remaining());
    }

    private static void byteElements(ByteBuffer buffer) {
        byte[] data = {12, -7, 99, 40};
        buffer.put((byte) 5).put(data).put(data, 1, 2).put(ByteBuffer.wrap(data.clone(), 1, 3));
        buffer.put(1, (byte) -80).put(2, data).put(3, data, 2, 2).put(4, ByteBuffer.wrap(data.clone()), 1, 2).flip();
        byte[] head = new byte[2];
        byte[] tail = new byte[4];
        keep(buffer.get(), buffer.get(3), buffer.get(head).get(tail, 1, 2).get(0, head).get(2, tail, 2, 2), head, tail);
        keep(buffer.slice().get(), buffer.slice(1, 3).get(), buffer.duplicate().get(), buffer.asReadOnlyBuffer().get());
        keep(buffer.compareTo(ByteBuffer.wrap(data)), buffer.mismatch(ByteBuffer.wrap(data)), buffer.hashCode());
        keep(buffer.equals(buffer.duplicate()), buffer.order(), buffer.hasArray() ? buffer.array() : null);
        cursor(buffer.compact());
    }

    private static void charElements(CharBuffer buffer) {
        char[] data = {'p', 'e', 'a', 'r'};
        buffer.put('S').put(data).put(data, 1, 2).put(CharBuffer.wrap(data.clone(), 1, 3));
        buffer.put(1, '\u20ac').put(2, data).put(3, data, 2, 2).put(4, CharBuffer.wrap(data.clone()), 1, 2).flip();
        char[] head = new char[2];
        char[] tail = new char[4];
        keep(buffer.get(), buffer.get(3), buffer.get(head).get(tail, 1, 2).get(0, head).get(2, tail, 2, 2), head, tail);
        keep(buffer.slice().get(), buffer.slice(1, 3).get(), buffer.duplicate().get(), buffer.asReadOnlyBuffer().get());
        keep(buffer.compareTo(CharBuffer.wrap(data)), buffer.mismatch(CharBuffer.wrap(data)), buffer.hashCode());
        keep(buffer.equals(buffer.duplicate()), buffer.order(), buffer.hasArray() ? buffer.array() : null);
        cursor(buffer.compact());
    }

    private static void shortElements(ShortBuffer buffer) {
        short[] data = {1200, -7, 990, 40};
        buffer.put((short) 512).put(data).put(data, 1, 2).put(ShortBuffer.wrap(data.clone(), 1, 3));
        buffer.put(1, (short) -80).put(2, data).put(3, data, 2, 2).put(4, ShortBuffer.wrap(data.clone()), 1, 2).flip();
        short[] head = new short[2];
        short[] tail = new short[4];
        keep(buffer.get(), buffer.get(3), buffer.get(head).get(tail, 1, 2).get(0, head).get(2, tail, 2, 2), head, tail);
        keep(buffer.slice().get(), buffer.slice(1, 3).get(), buffer.duplicate().get(), buffer.asReadOnlyBuffer().get());
        keep(buffer.compareTo(ShortBuffer.wrap(data)), buffer.mismatch(ShortBuffer.wrap(data)), buffer.hashCode());
        keep(buffer.equals(buffer.duplicate()), buffer.order(), buffer.hasArray() ? buffer.array() : null);
        cursor(buffer.compact());
    }

    private static void intElements(IntBuffer buffer) {
        int[] data = {120_000, -7, 99, 4040};
        buffer.put(65_537).put(data).put(data, 1, 2).put(IntBuffer.wrap(data.clone(), 1, 3));
        buffer.put(1, -80).put(2, data).put(3, data, 2, 2).put(4, IntBuffer.wrap(data.clone()), 1, 2).flip();
        int[] head = new int[2];
        int[] tail = new int[4];
        keep(buffer.get(), buffer.get(3), buffer.get(head).get(tail, 1, 2).get(0, head).get(2, tail, 2, 2), head, tail);
        keep(buffer.slice().get(), buffer.slice(1, 3).get(), buffer.duplicate().get(), buffer.asReadOnlyBuffer().get());
        keep(buffer.compareTo(IntBuffer.wrap(data)), buffer.mismatch(IntBuffer.wrap(data)), buffer.hashCode());
        keep(buffer.equals(buffer.duplicate()), buffer.order(), buffer.hasArray() ? buffer.array() : null);
        cursor(buffer.compact());
    }

    private static void longElements(LongBuffer buffer) {
        long[] data = {12_000_000_000L, -7, 99, 4040};
        buffer.put(1L << 40).put(data).put(data, 1, 2).put(LongBuffer.wrap(data.clone(), 1, 3));
        buffer.put(1, -80L).put(2, data).put(3, data, 2, 2).put(4, LongBuffer.wrap(data.clone()), 1, 2).flip();
        long[] head = new long[2];
        long[] tail = new long[4];
        keep(buffer.get(), buffer.get(3), buffer.get(head).get(tail, 1, 2).get(0, head).get(2, tail, 2, 2), head, tail);
        keep(buffer.slice().get(), buffer.slice(1, 3).get(), buffer.duplicate().get(), buffer.asReadOnlyBuffer().get());
        keep(buffer.compareTo(LongBuffer.wrap(data)), buffer.mismatch(LongBuffer.wrap(data)), buffer.hashCode());
        keep(buffer.equals(buffer.duplicate()), buffer.order(), buffer.hasArray() ? buffer.array() : null);
        cursor(buffer.compact());
    }

    private static void floatElements(FloatBuffer buffer) {
        float[] data = {1.5f, -7f, 0.25f, 40f};
        buffer.put(9.81f).put(data).put(data, 1, 2).put(FloatBuffer.wrap(data.clone(), 1, 3));
        buffer.put(1, -0.8f).put(2, data).put(3, data, 2, 2).put(4, FloatBuffer.wrap(data.clone()), 1, 2).flip();
        float[] head = new float[2];
        float[] tail = new float[4];
        keep(buffer.get(), buffer.get(3), buffer.get(head).get(tail, 1, 2).get(0, head).get(2, tail, 2, 2), head, tail);
        keep(buffer.slice().get(), buffer.slice(1, 3).get(), buffer.duplicate().get(), buffer.asReadOnlyBuffer().get());
        keep(buffer.compareTo(FloatBuffer.wrap(data)), buffer.mismatch(FloatBuffer.wrap(data)), buffer.hashCode());
        keep(buffer.equals(buffer.duplicate()), buffer.order(), buffer.hasArray() ? buffer.array() : null);
        cursor(buffer.compact());
    }

    private static void doubleElements(DoubleBuffer buffer) {
        double[] data = {1.5, -7e9, 0.25, 40};
        buffer.put(Math.E).put(data).put(data, 1, 2).put(DoubleBuffer.wrap(data.clone(), 1, 3));
        buffer.put(1, -0.8).put(2, data).put(3, data, 2, 2).put(4, DoubleBuffer.wrap(data.clone()), 1, 2).flip();
        double[] head = new double[2];
        double[] tail = new double[4];
        keep(buffer.get(), buffer.get(3), buffer.get(head).get(tail, 1, 2).get(0, head).get(2, tail, 2, 2), head, tail);
        keep(buffer.slice().get(), buffer.slice(1, 3).get(), buffer.duplicate().get(), buffer.asReadOnlyBuffer().get());
        keep(buffer.compareTo(DoubleBuffer.wrap(data)), buffer.mismatch(DoubleBuffer.wrap(data)), buffer.hashCode());
        keep(buffer.equals(buffer.duplicate()), buffer.order(), buffer.hasArray() ? buffer.array() : null);
        cursor(buffer.compact());
    }
}
