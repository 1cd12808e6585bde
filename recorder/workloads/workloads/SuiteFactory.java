package workloads;

import com.google.common.collect.testing.testers.ListListIteratorTester;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import junit.framework.Test;
import junit.framework.TestCase;
import junit.framework.TestSuite;

/** Building a suite uses java.util far more than its tests do. It all happens here, so that it can be muted. */
final class SuiteFactory {
    private SuiteFactory() {
    }

    static Test[] cases(Supplier<Test> suite) {
        List<Test> cases = new ArrayList<>();
        collect(suite.get(), cases);
        return cases.toArray(new Test[0]);
    }

    private static void collect(Test test, List<Test> cases) {
        if (test instanceof TestSuite) {
            // Reflection lists test methods in an order that differs between runs, which would change a stride's picks.
            List<Test> children = Collections.list(((TestSuite) test).tests());
            children.sort(Comparator.comparing(SuiteFactory::nameOf));
            children.forEach(child -> collect(child, cases));
        } else if (!isExhaustive(test)) {
            cases.add(test);
        }
    }

    private static String nameOf(Test test) {
        return test instanceof TestCase ? ((TestCase) test).getName() : test.toString();
    }

    /** These few cases try every sequence of list-iterator calls, and would dwarf the rest of a recording. */
    private static boolean isExhaustive(Test test) {
        String name = test instanceof ListListIteratorTester ? nameOf(test) : "";
        return name.startsWith("testListIterator_fullyModifiable") || name.startsWith("testListIterator_unmodifiable");
    }
}
