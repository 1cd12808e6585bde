package ledger;

/** Stands in for the library's tests. It leaves one branch of {@link Ledger#replace} untried. */
public final class Demo {
    private Demo() {
    }

    public static void main(String[] args) {
        Entry rent = new Entry("Landlord", 90_000);
        Entry coffee = new Entry("Cafe", 350);
        Ledger all = new Ledger().post(rent).post(coffee).post(new Entry("Bookshop", 2_400));
        Entry old = all.replace(1, new Entry("Bakery", 520));
        Ledger large = new Ledger();
        all.copyTo(large, entry -> entry.cents() > 1_000);
        System.out.println(large.statement("Large payments"));
        System.out.println(Entry.larger(rent, old).payee() + " " + Entry.larger(old, rent).payee());
        System.out.println(Hex.encode("paid " + all.balance()));
    }
}
