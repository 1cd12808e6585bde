package ledger;

import java.util.function.Predicate;

/** Entries in the order that they were posted. */
public final class Ledger {
    private Entry[] entries = new Entry[2];
    private int size;
    private long balance;

    public Ledger post(Entry entry) {
        if (size == entries.length) {
            Entry[] grown = new Entry[2 * size];
            System.arraycopy(entries, 0, grown, 0, size);
            entries = grown;
        }
        entries[size++] = entry;
        balance += entry.cents();
        return this;
    }

    /** Returns the entry that was there, which owes nothing to the new one. */
    public Entry replace(int index, Entry entry) {
        if (index >= size) {
            throw new IndexOutOfBoundsException("no entry " + index);
        }
        Entry old = entries[index];
        entries[index] = entry;
        balance += entry.cents() - old.cents();
        return old;
    }

    public long balance() {
        return balance;
    }

    public void copyTo(Ledger other, Predicate<Entry> wanted) {
        for (int i = 0; i < size; i++) {
            if (wanted.test(entries[i])) {
                other.post(entries[i]);
            }
        }
    }

    public String statement(String title) {
        StringBuilder text = new StringBuilder(title);
        for (int i = 0; i < size; i++) {
            text.append('\n').append(entries[i].payee()).append(' ').append(entries[i].cents());
        }
        return text.toString();
    }
}
