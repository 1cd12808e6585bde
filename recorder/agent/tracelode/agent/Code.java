package tracelode.agent;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * The new code of a method as it is being written. After the method's own locals come the probes' frame, the ids of
 * the objects that await their constructor, and scratch space that lives for one instruction.
 */
final class Code implements Opcodes {
    static final String OBJECT = "Ljava/lang/Object;";
    static final String FRAME = "Ljava/tracelode/Frame;";

    private final InsnList instructions = new InsnList();
    private final int frameLocal;
    private final int idCount;
    private int maxLocals;

    Code(int ownLocals, int idCount) {
        this.frameLocal = ownLocals;
        this.idCount = idCount;
        this.maxLocals = scratchLocal() + 1;
    }

    InsnList instructions() {
        return instructions;
    }

    int maxLocals() {
        return maxLocals;
    }

    int frameLocal() {
        return frameLocal;
    }

    int idLocal(int nesting) {
        return frameLocal + 1 + 2 * nesting;
    }

    int scratchLocal() {
        return idLocal(idCount);
    }

    /** Gives the ids a value, so that every stack map frame can declare them. */
    void clearIds() {
        for (int i = 0; i < idCount; i++) {
            add(LCONST_0);
            add(LSTORE, idLocal(i));
        }
    }

    /** The locals of a stack map frame, followed by the added ones. */
    List<Object> withAddedLocals(List<Object> locals) {
        List<Object> added = new ArrayList<>();
        added.add(Type.getType(FRAME).getInternalName());
        for (int i = 0; i < idCount; i++) {
            added.add(LONG);
        }
        return StackMaps.extended(locals, frameLocal, added);
    }

    void add(AbstractInsnNode node) {
        instructions.add(node);
    }

    void add(int opcode) {
        add(new InsnNode(opcode));
    }

    void add(int opcode, int local) {
        add(new VarInsnNode(opcode, local));
        maxLocals = Math.max(maxLocals, local + 2);
    }

    LabelNode mark() {
        LabelNode label = new LabelNode();
        add(label);
        return label;
    }

    void push(int value) {
        if (value <= 5) {
            add(ICONST_0 + value);
        } else if (value <= Short.MAX_VALUE) {
            add(new IntInsnNode(value <= Byte.MAX_VALUE ? BIPUSH : SIPUSH, value));
        } else {
            add(new LdcInsnNode(value));
        }
    }

    /** Moves the top values of the stack into scratch space, to uncover the one below. */
    void spill(Type... types) {
        int local = scratchLocal();
        for (Type type : types) {
            local += type.getSize();
        }
        for (int i = types.length - 1; i >= 0; i--) {
            local -= types[i].getSize();
            add(types[i].getOpcode(ISTORE), local);
        }
    }

    /** Puts spilled values back. An object must not stay behind, where the interpreter would keep it alive. */
    void unspill(Type... types) {
        int local = scratchLocal();
        for (Type type : types) {
            add(type.getOpcode(ILOAD), local);
            if (type.getOpcode(ILOAD) == ALOAD) {
                add(ACONST_NULL);
                add(ASTORE, local);
            }
            local += type.getSize();
        }
    }

    /** Calls a probe that takes {@code operands} from the stack, then the frame and the site. */
    void probe(String name, String operands, int site) {
        add(ALOAD, frameLocal);
        push(site);
        invokeProbe(name, "(" + operands + FRAME + "I)V");
    }

    /** Calls a probe that takes only the frame. */
    void probe(String name) {
        add(ALOAD, frameLocal);
        invokeProbe(name, "(" + FRAME + ")V");
    }

    /** Logs a site that has no operands, unless it is implied. */
    void ran(int site) {
        if (site != Sites.IMPLIED) {
            probe("ran", "", site);
        }
    }

    void invokeProbe(String name, String descriptor) {
        add(new MethodInsnNode(INVOKESTATIC, "java/tracelode/Probes", name, descriptor));
    }
}
