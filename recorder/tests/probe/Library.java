package probe;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.math.BigDecimal;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.text.MessageFormat;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A little of each JDK package that can be recorded, and a class loader that sees only {@code java.*}. */
public final class Library {
    private Library() {
    }

    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        System.out.println(List.of("pear", "fig", "plum").stream()
            .collect(Collectors.groupingBy(String::length, TreeMap::new, Collectors.toList())).toString());
        System.out.println(URI.create("http://example.org/a/b?q=1").resolve("../c"));
        System.out.println(URLEncoder.encode("a b&c", StandardCharsets.UTF_8));
        byte[] bytes = Base64.getEncoder().encode(ByteBuffer.allocate(Long.BYTES).putLong(Long.MAX_VALUE).array());
        System.out.println(
            new BufferedReader(new InputStreamReader(new ByteArrayInputStream(bytes), "UTF-8")).readLine());
        BigDecimal power = new BigDecimal("1.5").pow(20);
        System.out.println(new MessageFormat("{0,number,#.##}", Locale.ROOT).format(new Object[] {power}));

        URL[] classPath = {Library.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new Isolating(classPath)) {
            System.out.println(loader.loadClass("probe.Bytecodes").getMethod("sign", int.class).invoke(null, 1));
        }
        System.out.println(Bytecodes.sign(-1));
    }

    private static final class Isolating extends URLClassLoader {
        Isolating(URL[] classPath) {
            super(classPath, null);
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            return name.startsWith("java.") ? super.loadClass(name, resolve) : findClass(name);
        }
    }
}
