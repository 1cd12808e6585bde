package workloads;

import static java.nio.charset.StandardCharsets.UTF_8;
import static workloads.Results.keep;
import static workloads.Results.rejects;
import static workloads.Samples.stream;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.Collections;
import java.util.InputMismatchException;
import java.util.List;
import java.util.Locale;
import java.util.NoSuchElementException;
import java.util.Properties;
import java.util.Scanner;
import java.util.StringJoiner;
import java.util.StringTokenizer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** Exercises the classes of java.util that take text apart or put it together. */
final class Parsing {
    private static final String RECORD = "pear 12 ff 9000000000 2.5 -0.75 true 7 300 123456789012345678901 19.99"
        + " ripe today and cheap\nsee id=42 first;second;third;fourth";

    private Parsing() {
    }

    static void run() throws IOException {
        scan(new Scanner(RECORD));
        scan(new Scanner(new StringReader(RECORD)));
        scan(new Scanner(stream(RECORD)));
        scan(new Scanner(stream(RECORD), "UTF-8"));
        tokens(new StringTokenizer("pear plum\tfig;lime date"));
        tokens(new StringTokenizer("pear,plum,,fig;lime,date", ","));
        tokens(new StringTokenizer("1+22-333;4", "+-", true));
        StringJoiner joiner = new StringJoiner(", ", "[", "]").setEmptyValue("nothing");
        keep(joiner.toString(), joiner.add("pear").merge(new StringJoiner("/").add("a").add("b")), joiner.length());
        patterns();
        matchers();
        properties();
    }

    private static void scan(Scanner source) {
        try (Scanner in = source.useLocale(Locale.US)) {
            keep(in.hasNext(), in.next(), in.hasNextInt(), in.nextInt(), in.nextInt(16), in.nextLong());
            keep(in.hasNextDouble(), in.nextDouble(), in.nextFloat(), in.nextBoolean(), in.nextByte(), in.nextShort());
            keep(in.nextBigInteger(), in.nextBigDecimal());
            rejects(InputMismatchException.class, in::nextInt);
            keep(in.next("[a-z]+"), in.next(Pattern.compile("t.*")), in.hasNextLine(), in.nextLine());
            keep(in.findInLine("id=(\\d+)"), in.match().group(1), in.findWithinHorizon("\\w+", 20));
            keep(in.skip(";").useDelimiter(";").next(), in.delimiter(), in.useRadix(8).radix(), in.tokens().toList());
            keep(in.hasNext(), in.ioException(), in.reset().locale());
        }
    }

    private static void tokens(StringTokenizer tokens) {
        keep(tokens.countTokens(), tokens.hasMoreTokens(), tokens.nextToken(), tokens.nextElement());
        keep(tokens.nextToken(";"), tokens.hasMoreElements(), Collections.list(tokens));
        rejects(NoSuchElementException.class, tokens::nextToken);
    }

    private static void patterns() {
        Pattern comma = Pattern.compile("\\s*(,|and)\\s*", Pattern.CASE_INSENSITIVE);
        keep(comma.pattern(), comma.flags(), comma.toString(), List.of(comma.split("pear, plum AND fig")));
        keep(List.of(comma.split("a,b,c", 2)), List.of(comma.split("whole")), comma.splitAsStream("x, y").toList());
        keep(Pattern.quote("1+1"), Pattern.quote("ends \\E early"), Pattern.matches("p.*r", "pear"));
        keep(comma.asPredicate().test("this, that"), Matcher.quoteReplacement("$5"), Matcher.quoteReplacement("five"));
        rejects(PatternSyntaxException.class, () -> Pattern.compile("(open"));
    }

    private static void matchers() {
        Matcher pair = Pattern.compile("(?<key>[a-z]+)=(\\d+)").matcher("buy pears=12 and plums=7 today");
        keep(pair.matches(), pair.lookingAt(), pair.find(), pair.group(), pair.group(2), pair.group("key"));
        keep(pair.start(), pair.end(), pair.start(2), pair.end("key"), pair.groupCount(), pair.toMatchResult().group());
        keep(pair.find(13), pair.hitEnd(), pair.pattern(), pair.toString());
        keep(pair.replaceAll("$2 ${key}"), pair.replaceFirst("nothing"), pair.replaceAll(match -> match.group(1)));
        StringBuffer buffer = new StringBuffer();
        StringBuilder builder = new StringBuilder();
        keep(pair.reset().find(), pair.appendReplacement(buffer, "<$1>").appendTail(buffer));
        keep(pair.find(), pair.appendReplacement(builder, "[$2]").appendTail(builder));
        keep(pair.reset(new StringBuilder("no pairs here")).replaceAll("unused"), pair.replaceFirst("unused too"));
        keep(pair.usePattern(Pattern.compile("\\w+")).region(3, 8).regionStart(), pair.regionEnd(), pair.matches());
        rejects(IllegalStateException.class, () -> pair.reset().group());
    }

    private static void properties() throws IOException {
        Properties defaults = new Properties();
        defaults.load(new StringReader("# shop\ncurrency = EUR\ngreeting: hello \\\n  there\\u0021\n"));
        Properties settings = new Properties(defaults);
        settings.load(stream("size=12\npath=C\\:\\\\shop\n"));
        keep(settings.setProperty("owner", "Zo\u00eb B"), settings.setProperty("size", "14"), settings.put("k", "v"));
        keep(settings.getProperty("size"), settings.getProperty("currency"), settings.getProperty("absent"));
        keep(settings.getProperty("owner", "nobody"), settings.getProperty("absent", "fallback"), settings.get("path"));
        keep(settings.stringPropertyNames(), Collections.list(settings.propertyNames()), settings.remove("k"));
        keep(settings.keys().nextElement(), settings.elements().nextElement(), settings.entrySet(), settings.clone());
        StringWriter text = new StringWriter();
        ByteArrayOutputStream binary = new ByteArrayOutputStream();
        settings.store(text, "as characters");
        settings.store(binary, "as bytes");
        settings.list(new PrintWriter(text));
        settings.list(new PrintStream(binary, true, UTF_8));
        // The comments hold the time of day.
        keep(text.toString().replaceAll("#.*", ""), binary.toString(UTF_8).replaceAll("#.*", ""));
    }
}
