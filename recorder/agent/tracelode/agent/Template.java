package tracelode.agent;

import java.tracelode.Recording;
import java.util.HashMap;
import java.util.Map;

/** Gives each instrumented class its site numbers, and its lines in the template. */
final class Template {
    private static final int MAX_SITES = 1 << 24;

    /** By fingerprint, so that a class that is loaded or transformed again keeps its sites. */
    private final Map<String, Integer> firstSites = new HashMap<>();
    private int nextSite;

    synchronized void add(InstrumentedClass type) {
        Integer firstSite = firstSites.get(type.fingerprint());
        if (firstSite == null) {
            if (type.siteCount() > MAX_SITES - nextSite) {
                throw new IllegalStateException("the recording has no site numbers left");
            }
            firstSite = nextSite;
            nextSite += type.siteCount();
            Recording.appendToTemplate(type.describe(firstSite));
            firstSites.put(type.fingerprint(), firstSite);
        }
        type.register(firstSite);
    }

    void addUntraced(String className, Throwable cause) {
        Recording.appendToTemplate("untraced " + Words.name(className) + " " + Words.reason(cause) + "\n");
    }
}
