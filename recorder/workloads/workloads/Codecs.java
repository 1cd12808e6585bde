package workloads;

import static java.nio.charset.StandardCharsets.UTF_8;
import static workloads.Results.keep;
import static workloads.Results.rejects;
import static workloads.Samples.TEXT;
import static workloads.Samples.bytes;
import static workloads.Samples.stream;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.UUID;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.Checksum;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.Inflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/** Exercises Base64, compression, checksums and the other classes of java.util that work on bits. */
final class Codecs {
    private Codecs() {
    }

    static void run() throws IOException, DataFormatException {
        base64(Base64.getEncoder(), Base64.getDecoder());
        base64(Base64.getUrlEncoder().withoutPadding(), Base64.getUrlDecoder());
        base64(Base64.getMimeEncoder(), Base64.getMimeDecoder());
        rejects(IllegalArgumentException.class, () -> Base64.getDecoder().decode("not base64!"));
        keep(HexFormat.of().formatHex(bytes("pear")), HexFormat.ofDelimiter(":").parseHex("0a:ff:31"));
        UUID id = UUID.fromString("123e4567-e89b-12d3-a456-426614174000");
        keep(id.getMostSignificantBits(), id.getLeastSignificantBits(), id.compareTo(new UUID(77, -5)), id.toString());
        bits();
        gzip();
        zip();
        deflate();
        checksum(new CRC32());
        checksum(new Adler32());
    }

    private static void base64(Base64.Encoder encoder, Base64.Decoder decoder) throws IOException {
        keep(decoder.decode(encoder.encodeToString(bytes(TEXT))), decoder.decode(encoder.encode(bytes("pear"))));
        keep(decoder.decode(encoder.encode(ByteBuffer.wrap(bytes("plums")))).array());
        byte[] encoded = new byte[8];
        byte[] decoded = new byte[6];
        keep(encoder.encode(bytes("quince"), encoded), decoder.decode(encoded, decoded), encoded, decoded);
        ByteArrayOutputStream sink = new ByteArrayOutputStream();
        ByteStreams.write(encoder.wrap(sink));
        ByteStreams.read(decoder.wrap(new ByteArrayInputStream(sink.toByteArray())));
    }

    private static void bits() {
        BitSet bits = new BitSet(8);
        bits.set(3);
        bits.set(60, 140);
        bits.set(5, true);
        bits.flip(4);
        bits.flip(100, 110);
        bits.clear(61);
        bits.or(BitSet.valueOf(new long[] {0xf0f0, 1, 2, 3}));
        bits.xor(BitSet.valueOf(bytes("mask")));
        bits.andNot(BitSet.valueOf(ByteBuffer.wrap(bytes("hide"))));
        keep(bits.get(3), bits.get(50, 70), bits.nextSetBit(6), bits.nextClearBit(62), bits.previousSetBit(59));
        keep(bits.cardinality(), bits.length(), bits.toByteArray(), bits.toLongArray(), bits.clone(), bits.hashCode());
        bits.and(BitSet.valueOf(new long[] {0xffff}));
        keep(bits.toString(), bits.intersects(BitSet.valueOf(new long[] {6})), bits.isEmpty());
    }

    private static void gzip() throws IOException {
        ByteArrayOutputStream sink = new ByteArrayOutputStream();
        ByteStreams.write(new GZIPOutputStream(sink));
        ByteStreams.write(new GZIPOutputStream(sink, 16));
        ByteStreams.write(new GZIPOutputStream(sink, true));
        ByteStreams.write(new GZIPOutputStream(sink, 32, true));
        ByteStreams.read(new GZIPInputStream(new ByteArrayInputStream(sink.toByteArray())));
        rejects(ZipException.class, () -> new GZIPInputStream(stream("not compressed")).close());
    }

    private static void zip() throws IOException {
        byte[] raw = bytes("kept as it is");
        CRC32 crc = new CRC32();
        crc.update(raw);
        ZipEntry stored = new ZipEntry("notes/raw.txt");
        stored.setMethod(ZipEntry.STORED);
        stored.setSize(raw.length);
        stored.setCrc(crc.getValue());
        stored.setComment("not compressed");
        stored.setExtra(new byte[] {0x34, 0x12, 1, 0, 9});
        stored.setTime(1_000_000_000_000L);
        ZipEntry deflated = new ZipEntry("letter.txt");
        deflated.setTime(1_200_000_000_000L);
        ByteArrayOutputStream sink = new ByteArrayOutputStream();
        ZipOutputStream out = new ZipOutputStream(sink);
        out.setComment("orders of May");
        out.setLevel(Deflater.BEST_SPEED);
        out.setMethod(ZipOutputStream.DEFLATED);
        out.putNextEntry(stored);
        out.write(raw, 0, raw.length);
        out.closeEntry();
        out.putNextEntry(deflated);
        ByteStreams.write(out);
        try (ZipInputStream in = new ZipInputStream(new ByteArrayInputStream(sink.toByteArray()), UTF_8)) {
            for (ZipEntry entry = in.getNextEntry(); entry != null; entry = in.getNextEntry()) {
                keep(in.readAllBytes(), entry.getName(), entry.getSize(), entry.getCrc(), entry.getExtra());
                keep(entry.getTime(), entry.getMethod(), entry.isDirectory(), new ZipEntry(entry).getComment());
            }
        }
    }

    private static void deflate() throws DataFormatException {
        Deflater deflater = new Deflater();
        Inflater inflater = new Inflater();
        byte[] packed = new byte[256];
        byte[] unpacked = new byte[256];
        deflater.setInput(bytes(TEXT));
        deflater.finish();
        inflater.setInput(packed, 0, deflater.deflate(packed));
        keep(inflater.inflate(unpacked), unpacked, inflater.finished(), deflater.getBytesRead());
        deflater.end();
        inflater.end();
    }

    private static void checksum(Checksum checksum) {
        checksum.update('x');
        checksum.update(bytes("some of this"), 2, 6);
        checksum.update(ByteBuffer.wrap(bytes("a buffer")));
        keep(checksum.getValue());
        checksum.reset();
    }
}
