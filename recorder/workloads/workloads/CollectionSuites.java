package workloads;

import com.google.common.collect.testing.testers.ListListIteratorTester;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import junit.framework.Test;
import junit.framework.TestCase;
import junit.framework.TestFailure;
import junit.framework.TestResult;
import junit.framework.TestSuite;

/**
 * Usage: {@code CollectionSuites [STRIDE [PREFIX...]]}. Runs every STRIDE-th case of the suites in
 * {@link SuiteCatalog} whose names start with a prefix, such as {@code list} or {@code map/HashMap}.
 */
public final class CollectionSuites {
    private final TestResult result = new TestResult();
    private final int stride;
    private int casesSeen;

    private CollectionSuites(int stride) {
        this.stride = stride;
    }

    public static void main(String[] args) {
        Map<String, Supplier<Test>> suites = SuiteCatalog.all();
        String stride = args.length == 0 ? "1" : args[0];
        List<String> prefixes = args.length < 2 ? List.of("") : List.of(args).subList(1, args.length);
        boolean allKnown = prefixes.stream().allMatch(p -> suites.keySet().stream().anyMatch(n -> n.startsWith(p)));
        if (!stride.matches("[1-9][0-9]{0,8}") || !allKnown) {
            System.err.println("usage: CollectionSuites [STRIDE [PREFIX...]], with prefixes of " + suites.keySet());
            System.exit(2);
        }
        CollectionSuites runner = new CollectionSuites(Integer.parseInt(stride));
        suites.forEach((name, suite) -> {
            if (prefixes.stream().anyMatch(name::startsWith)) {
                runner.run(suite.get());
            }
        });
        System.exit(runner.report() ? 0 : 1);
    }

    private void run(Test test) {
        if (test instanceof TestSuite) {
            for (Test child : childrenByName((TestSuite) test)) {
                run(child);
            }
        } else if (!isExhaustive(test) && casesSeen++ % stride == 0) {
            test.run(result);
        }
    }

    /** These few cases try every sequence of list-iterator calls, and would dwarf the rest of a recording. */
    private static boolean isExhaustive(Test test) {
        String name = test instanceof ListListIteratorTester ? ((TestCase) test).getName() : "";
        return name.startsWith("testListIterator_fullyModifiable") || name.startsWith("testListIterator_unmodifiable");
    }

    /**
     * Reflection lists test methods in an order that differs between runs, which would change what a stride picks.
     * The sort is by hand because one from java.util would be recorded, for skipped cases too.
     */
    private static Test[] childrenByName(TestSuite suite) {
        Test[] children = new Test[suite.testCount()];
        String[] names = new String[children.length];
        for (int i = 0; i < children.length; i++) {
            Test child = suite.testAt(i);
            String name = child instanceof TestCase ? ((TestCase) child).getName() : child.toString();
            int slot = i;
            for (; slot > 0 && names[slot - 1].compareTo(name) > 0; slot--) {
                children[slot] = children[slot - 1];
                names[slot] = names[slot - 1];
            }
            children[slot] = child;
            names[slot] = name;
        }
        return children;
    }

    private boolean report() {
        List<TestFailure> failures = Collections.list(result.failures());
        failures.addAll(Collections.list(result.errors()));
        failures.forEach(System.err::println);
        System.out.println("ran " + result.runCount() + " of " + casesSeen + " tests, " + failures.size() + " failed");
        return failures.isEmpty();
    }
}
