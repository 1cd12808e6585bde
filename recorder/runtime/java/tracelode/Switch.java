package java.tracelode;

/** Which {@code branch} site each key of a switch leads to. */
public final class Switch {
    private final int[] keys;
    private final int[] sites;
    private final int defaultSite;

    /** The keys are in ascending order. */
    public Switch(int[] keys, int[] sites, int defaultSite) {
        this.keys = keys;
        this.sites = sites;
        this.defaultSite = defaultSite;
    }

    /** Searches by hand, because {@code Arrays.binarySearch} may be instrumented. */
    int siteOf(int key) {
        int low = 0;
        int high = keys.length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (keys[middle] == key) {
                return sites[middle];
            } else if (keys[middle] < key) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return defaultSite;
    }
}
