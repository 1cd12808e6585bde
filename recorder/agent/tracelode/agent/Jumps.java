package tracelode.agent;

import java.tracelode.Probes;
import java.tracelode.Switch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.analysis.BasicValue;
import org.objectweb.asm.tree.analysis.Frame;

/**
 * Rewrites jumps, switches, returns and throws, each logged before it runs. A probe works the outcome out from copies
 * of the operands: a detour through added code would need jumps that the verifier does not always allow.
 */
final class Jumps implements Opcodes {
    /** When the jumps on numbers are taken, in the order of their opcodes: eq, ne, lt, ge, gt, le. */
    private static final int[] TAKEN_IF = {
        Probes.EQUAL, Probes.LESS | Probes.GREATER, Probes.LESS, Probes.GREATER | Probes.EQUAL, Probes.GREATER,
        Probes.LESS | Probes.EQUAL,
    };

    private final Code code;
    private final Sites sites;
    private int conditionals;

    Jumps(Code code, Sites sites) {
        this.code = code;
        this.sites = sites;
    }

    static boolean transfersControl(AbstractInsnNode instruction) {
        int opcode = instruction.getOpcode();
        return opcode >= IFEQ && opcode <= RETURN || opcode == ATHROW || opcode == IFNULL || opcode == IFNONNULL;
    }

    /** Where a node can jump to. For a switch, the targets of its keys and then the default. */
    static List<LabelNode> targetsOf(AbstractInsnNode node) {
        List<LabelNode> targets = new ArrayList<>();
        if (node instanceof JumpInsnNode) {
            targets.add(((JumpInsnNode) node).label);
        } else if (node instanceof TableSwitchInsnNode) {
            targets.addAll(((TableSwitchInsnNode) node).labels);
            targets.add(((TableSwitchInsnNode) node).dflt);
        } else if (node instanceof LookupSwitchInsnNode) {
            targets.addAll(((LookupSwitchInsnNode) node).labels);
            targets.add(((LookupSwitchInsnNode) node).dflt);
        }
        return targets;
    }

    void rewrite(AbstractInsnNode instruction, Frame<BasicValue> shape) {
        int opcode = instruction.getOpcode();
        if (instruction instanceof JumpInsnNode && opcode != GOTO && opcode != JSR) {
            logConditional(opcode, shape);
            code.add(instruction);
            return;
        }
        int top = shape.getStackSize() - 1;
        if (opcode == TABLESWITCH || opcode == LOOKUPSWITCH) {
            logSwitch(instruction);
        } else if (opcode >= IRETURN && opcode <= RETURN) {
            code.probe("returning", "", sites.addLogged(opcode == RETURN ? "return" : "return s" + top));
        } else if (opcode == ATHROW) {
            code.ran(sites.add("throw s" + top));
        } else if (opcode == JSR) {
            code.ran(sites.add("literal s" + (top + 1)));
        }
        code.add(instruction);
        sites.interrupt();
    }

    /** {@code not-taken} comes last, so that it implies the sites that follow. */
    private void logConditional(int opcode, Frame<BasicValue> shape) {
        boolean onNumbers = opcode <= IF_ICMPLE;
        boolean hasTwoOperands = opcode >= IF_ICMPEQ && opcode <= IF_ACMPNE;
        for (int i = hasTwoOperands ? 2 : 1; i > 0; i--) {
            if (Shapes.isUnconstructed(shape.getStack(shape.getStackSize() - i))) {
                throw new IllegalArgumentException("compares an object before it is constructed");
            }
        }
        if (hasTwoOperands) {
            code.add(DUP2);
        } else {
            code.add(DUP);
            code.add(onNumbers ? ICONST_0 : ACONST_NULL);
        }
        if (onNumbers) {
            code.push(TAKEN_IF[(opcode - IFEQ) % TAKEN_IF.length]);
        } else {
            code.push(opcode == IF_ACMPEQ || opcode == IFNULL ? Probes.EQUAL : Probes.LESS);
        }
        String branch = "branch " + conditionals++;
        code.probe("compare", onNumbers ? "III" : Code.OBJECT + Code.OBJECT + "I", sites.addLogged(branch + ":taken"));
        sites.addLogged(branch + ":not-taken");
    }

    private void logSwitch(AbstractInsnNode instruction) {
        String branch = "branch " + conditionals++;
        List<LabelNode> targets = targetsOf(instruction);
        int[] keys = new int[targets.size() - 1];
        int[] keySites = new int[keys.length];
        int defaultSite = sites.addLogged(branch + ":default");
        Map<LabelNode, Integer> siteOfTarget = new HashMap<>();
        siteOfTarget.put(targets.get(keys.length), defaultSite);
        for (int i = 0; i < keys.length; i++) {
            keys[i] = instruction instanceof TableSwitchInsnNode
                ? ((TableSwitchInsnNode) instruction).min + i
                : ((LookupSwitchInsnNode) instruction).keys.get(i);
            if (!siteOfTarget.containsKey(targets.get(i))) {
                siteOfTarget.put(targets.get(i), sites.addLogged(branch + ":case-" + keys[i]));
            }
            keySites[i] = siteOfTarget.get(targets.get(i));
        }
        sites.attach(defaultSite, new Switch(keys, keySites, defaultSite));
        code.add(DUP);
        code.probe("select", "I", defaultSite);
    }
}
