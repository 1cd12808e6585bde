package ledger;

/** A payment to someone. */
public final class Entry {
    private final String payee;
    private final long cents;

    public Entry(String payee, long cents) {
        this.payee = payee;
        this.cents = cents;
    }

    public String payee() {
        return payee;
    }

    public long cents() {
        return cents;
    }

    public static Entry larger(Entry first, Entry second) {
        return first.cents >= second.cents ? first : second;
    }
}
