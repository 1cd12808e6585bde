package java.tracelode;

import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** The agent's arguments: {@code key=value} pairs between commas, with percent-encoded values. Keys may repeat. */
public final class Options {
    private final String[] pairs;

    Options(String arguments) {
        pairs = arguments == null ? new String[0] : arguments.split(",");
    }

    /** Every value of the key, in order. */
    public List<String> all(String key) {
        String start = key + "=";
        List<String> values = new ArrayList<>();
        for (String pair : pairs) {
            if (pair.startsWith(start)) {
                values.add(URLDecoder.decode(pair.substring(start.length()), StandardCharsets.UTF_8));
            }
        }
        return values;
    }

    /** The last value of the key, or the fallback. */
    public String last(String key, String fallback) {
        List<String> values = all(key);
        return values.isEmpty() ? fallback : values.get(values.size() - 1);
    }
}
