package workloads;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static workloads.Results.keep;
import static workloads.Results.rejects;
import static workloads.Samples.TEXT;
import static workloads.Samples.bytes;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.CodingErrorAction;
import java.util.List;

/** Exercises the encoders and decoders of java.nio.charset. */
final class Charsets {
    private Charsets() {
    }

    static void run() throws CharacterCodingException {
        for (String name : List.of("UTF-8", "UTF-16", "UTF-16LE", "ISO-8859-1", "US-ASCII")) {
            Charset charset = Charset.forName(name);
            keep(charset.name(), charset.displayName(), charset.contains(US_ASCII), charset.compareTo(UTF_16BE));
            keep(charset.decode(charset.encode(TEXT)), charset.encode(CharBuffer.wrap("plain".toCharArray())).array());
            keep(charset.newDecoder().decode(charset.newEncoder().encode(CharBuffer.wrap("round trip"))));
            inPieces(charset.newEncoder(), charset.newDecoder());
        }
        rejects(CharacterCodingException.class, () -> US_ASCII.newEncoder().encode(CharBuffer.wrap(TEXT)));
        rejects(CharacterCodingException.class, () -> US_ASCII.newDecoder().decode(ByteBuffer.wrap(bytes(TEXT))));
    }

    private static void inPieces(CharsetEncoder encoder, CharsetDecoder decoder) {
        encoder.onUnmappableCharacter(CodingErrorAction.REPLACE).onMalformedInput(CodingErrorAction.IGNORE);
        decoder.onMalformedInput(CodingErrorAction.REPLACE).replaceWith("?");
        CharBuffer source = CharBuffer.wrap(TEXT.toCharArray());
        ByteBuffer piece = ByteBuffer.allocate(48);
        CharBuffer target = CharBuffer.allocate(TEXT.length());
        while (source.hasRemaining()) {
            keep(encoder.encode(source, piece.clear(), true));
            keep(decoder.decode(piece.flip(), target, !source.hasRemaining()));
        }
        keep(encoder.flush(piece.clear()), decoder.flush(target), target.flip(), encoder.replacement());
        keep(encoder.reset().canEncode('\u00e9'), encoder.canEncode("\u20ac5"), decoder.reset().replacement());
        keep(encoder.charset(), decoder.charset(), encoder.maxBytesPerChar(), decoder.averageCharsPerByte());
    }
}
