package workloads;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import junit.framework.Test;
import junit.framework.TestFailure;
import junit.framework.TestResult;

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
                runner.run(SuiteFactory.cases(suite));
            }
        });
        System.exit(runner.report() ? 0 : 1);
    }

    private void run(Test[] cases) {
        for (Test test : cases) {
            if (casesSeen++ % stride == 0) {
                test.run(result);
            }
        }
    }

    private boolean report() {
        List<TestFailure> failures = Collections.list(result.failures());
        failures.addAll(Collections.list(result.errors()));
        failures.forEach(System.err::println);
        System.out.println("ran " + result.runCount() + " of " + casesSeen + " tests, " + failures.size() + " failed");
        return failures.isEmpty();
    }
}
