package tracelode.agent;

import java.tracelode.TracedMethod;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.MethodNode;

/** The sites of one method, numbered from 0, and which of them need a probe. */
final class Sites {
    /** What {@link #add} returns for a site that the one before it implies. */
    static final int IMPLIED = -1;

    private final int methodNumber = TracedMethod.reserveNumber();
    private final List<String> lines = new ArrayList<>();
    private final List<Object> details = new ArrayList<>();
    private String sourceLine = "-";
    private boolean nextIsImplied;

    int methodNumber() {
        return methodNumber;
    }

    int count() {
        return lines.size();
    }

    void setSourceLine(int line) {
        sourceLine = Integer.toString(line);
    }

    /** Notes that the next site may run without the last, or the last without the next. */
    void interrupt() {
        nextIsImplied = false;
    }

    /** Adds a site that cannot fail. Returns its number if it needs a probe, else {@link #IMPLIED}. */
    int add(String instruction) {
        if (!nextIsImplied) {
            return addLogged(instruction);
        }
        lines.add(sourceLine + " then " + instruction);
        return IMPLIED;
    }

    /** Adds a site that has a probe, and returns its number. */
    int addLogged(String instruction) {
        lines.add(sourceLine + " log " + instruction);
        nextIsImplied = true;
        return lines.size() - 1;
    }

    /** Gives the probes a site's {@code Call} or {@code Switch}. */
    void attach(int site, Object detail) {
        while (details.size() <= site) {
            details.add(null);
        }
        details.set(site, detail);
    }

    void describe(int firstSite, StringBuilder template) {
        for (int i = 0; i < lines.size(); i++) {
            template.append(firstSite + i).append(' ').append(lines.get(i)).append('\n');
        }
    }

    void register(String owner, MethodNode method, int firstSite) {
        boolean isStatic = (method.access & Opcodes.ACC_STATIC) != 0;
        int parameters = Type.getArgumentTypes(method.desc).length + (isStatic ? 0 : 1);
        String className = Words.dotted(owner).intern();
        TracedMethod.register(methodNumber,
            new TracedMethod(className, method.name + method.desc, isStatic, parameters, details.toArray()), firstSite);
    }
}
