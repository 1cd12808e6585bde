package workloads;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;

/** Usage: {@code Library [AREA...]}. Exercises the named areas of the JDK, or all, and prints a checksum of each. */
public final class Library {
    private Library() {
    }

    public static void main(String[] args) throws Exception {
        Locale.setDefault(Locale.US);
        TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
        Map<String, Results.Action> areas = areas();
        Collection<String> names = args.length == 0 ? areas.keySet() : List.of(args);
        if (!areas.keySet().containsAll(names)) {
            System.err.println("usage: Library [AREA...], with areas from " + areas.keySet());
            System.exit(2);
        }
        for (String name : names) {
            System.out.println(name + " " + Long.toHexString(Results.checksumOf(areas.get(name))));
        }
    }

    private static Map<String, Results.Action> areas() {
        Map<String, Results.Action> areas = new LinkedHashMap<>();
        areas.put("byte-streams", ByteStreams::run);
        areas.put("char-streams", CharStreams::run);
        areas.put("files", FileAccess::run);
        areas.put("object-streams", ObjectStreams::run);
        areas.put("buffers", Buffers::run);
        areas.put("charsets", Charsets::run);
        areas.put("addresses", Addresses::run);
        areas.put("connections", Connections::run);
        areas.put("formats", Formats::run);
        areas.put("containers", Containers::run);
        areas.put("algorithms", Algorithms::run);
        areas.put("pipelines", Pipelines::run);
        areas.put("parsing", Parsing::run);
        areas.put("codecs", Codecs::run);
        areas.put("atomics", Atomics::run);
        areas.put("numbers", Numbers::run);
        return areas;
    }
}
