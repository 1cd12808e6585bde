package ledger;

/** Its result comes from a table, so only {@code --set implicit=true} finds the flow. */
public final class Hex {
    private static final char[] DIGITS = "0123456789abcdef".toCharArray();

    private Hex() {
    }

    public static String encode(String text) {
        char[] digits = new char[2 * text.length()];
        for (int i = 0; i < text.length(); i++) {
            digits[2 * i] = DIGITS[text.charAt(i) >> 4 & 15];
            digits[2 * i + 1] = DIGITS[text.charAt(i) & 15];
        }
        return new String(digits);
    }
}
