package workloads;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.InputStream;

/** Input data that several exercises share. */
final class Samples {
    /** Has every kind of line ending, and characters that take one to four bytes in UTF-8. */
    static final String TEXT = "Dear Zo\u00eb,\nyour order of 12 pears costs \u20ac7.50.\r\n"
        + "It ships on Monday \ud83d\ude9a\rfrom the warehouse by the harbour.\nKind regards, the shop";

    private Samples() {
    }

    static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    static InputStream stream(String text) {
        return new ByteArrayInputStream(bytes(text));
    }
}
