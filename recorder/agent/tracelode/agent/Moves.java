package tracelode.agent;

import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MultiANewArrayInsnNode;
import org.objectweb.asm.tree.VarInsnNode;
import org.objectweb.asm.tree.analysis.BasicValue;
import org.objectweb.asm.tree.analysis.Frame;

/**
 * Rewrites the instructions that move or compute data. Each is logged after it has run, so one that fails is not.
 * {@code s0} is the bottom of the operand stack, and {@code v0} the first local.
 */
final class Moves implements Opcodes {
    /** What the array instructions hold on the stack, in the order of their opcodes. */
    private static final Type[] ELEMENT_TYPES = {
        Type.INT_TYPE, Type.LONG_TYPE, Type.FLOAT_TYPE, Type.DOUBLE_TYPE, Type.getType(Code.OBJECT),
        Type.INT_TYPE, Type.INT_TYPE, Type.INT_TYPE,
    };

    private final Code code;
    private final Sites sites;

    Moves(Code code, Sites sites) {
        this.code = code;
        this.sites = sites;
    }

    void rewrite(AbstractInsnNode instruction, Frame<BasicValue> shape) {
        int opcode = instruction.getOpcode();
        int size = shape.getStackSize();
        if (opcode >= IALOAD && opcode <= SALOAD) {
            loadElement(instruction, size - 2);
        } else if (opcode >= IASTORE && opcode <= SASTORE) {
            storeElement(instruction, size - 3);
        } else {
            code.add(instruction);
            if (mayFail(instruction)) {
                sites.interrupt();
            }
            logAfter(instruction, shape);
        }
    }

    private static boolean mayFail(AbstractInsnNode instruction) {
        switch (instruction.getOpcode()) {
            case LDC:
                Object constant = ((LdcInsnNode) instruction).cst;
                return !(constant instanceof Number || constant instanceof String);
            case IDIV: case LDIV: case IREM: case LREM:
            case GETSTATIC: case PUTSTATIC: case GETFIELD: case PUTFIELD:
            case ARRAYLENGTH: case CHECKCAST: case INSTANCEOF: case MONITORENTER: case MONITOREXIT:
                return true;
            default:
                return false;
        }
    }

    private void logAfter(AbstractInsnNode instruction, Frame<BasicValue> shape) {
        int opcode = instruction.getOpcode();
        int top = shape.getStackSize() - 1;
        if (opcode >= ACONST_NULL && opcode <= LDC) {
            constant(instruction, top + 1);
        } else if (opcode >= ILOAD && opcode <= ALOAD) {
            log("copy s" + (top + 1) + " v" + ((VarInsnNode) instruction).var);
        } else if (opcode >= ISTORE && opcode <= ASTORE) {
            log("copy v" + ((VarInsnNode) instruction).var + " s" + top);
        } else if (opcode >= DUP && opcode <= DUP2_X2) {
            duplicate(shape, (opcode - DUP) / 3 + 1, (opcode - DUP) % 3);
        } else if (opcode == SWAP) {
            log("copy t s" + top);
            copy(top, top - 1);
            log("copy s" + (top - 1) + " t");
        } else if (opcode == IINC) {
            int local = ((IincInsnNode) instruction).var;
            log("op v" + local + " v" + local);
        } else if (isUnary(opcode)) {
            log("op s" + top + " s" + top);
        } else if (opcode >= IADD && opcode <= DCMPG) {
            log("op s" + (top - 1) + " s" + (top - 1) + " s" + top);
        } else if (instruction instanceof FieldInsnNode) {
            accessField((FieldInsnNode) instruction, top);
        } else if (opcode == NEWARRAY || opcode == ANEWARRAY) {
            logWithObject("new s" + top);
        } else if (opcode == MULTIANEWARRAY) {
            logWithObject("new s" + (top + 1 - ((MultiANewArrayInsnNode) instruction).dims));
        }
    }

    private static boolean isUnary(int opcode) {
        return opcode >= INEG && opcode <= DNEG || opcode >= I2L && opcode <= I2S
            || opcode == ARRAYLENGTH || opcode == INSTANCEOF;
    }

    private void constant(AbstractInsnNode instruction, int target) {
        Object value = instruction instanceof LdcInsnNode ? ((LdcInsnNode) instruction).cst : null;
        if (value instanceof ConstantDynamic
            && Values.mayBeObject(Type.getType(((ConstantDynamic) value).getDescriptor()))) {
            logWithObject("new s" + target);
        } else {
            log("literal s" + target);
        }
    }

    /** Copies the top {@code copiedWords} of the stack to below the {@code skippedWords} under them. */
    private void duplicate(Frame<BasicValue> shape, int copiedWords, int skippedWords) {
        int size = shape.getStackSize();
        int copied = valuesIn(shape, size, copiedWords);
        int skipped = valuesIn(shape, size - copied, skippedWords);
        int bottom = size - copied - skipped;
        for (int i = size - 1; i >= bottom; i--) {
            copy(i + copied, i);
        }
        for (int i = 0; skipped > 0 && i < copied; i++) {
            copy(bottom + i, size + i);
        }
    }

    /** How many values fill the given number of words below position {@code end}. */
    private static int valuesIn(Frame<BasicValue> shape, int end, int words) {
        int values = 0;
        for (int filled = 0; filled < words; values++) {
            filled += shape.getStack(end - 1 - values).getSize();
        }
        return values;
    }

    private void accessField(FieldInsnNode access, int top) {
        String field = Words.field(access.owner, access.name);
        if (access.getOpcode() == PUTSTATIC) {
            log("store - " + field + " s" + top);
        } else if (access.getOpcode() == PUTFIELD) {
            log("store s" + (top - 1) + " " + field + " s" + top);
        } else {
            String load = access.getOpcode() == GETSTATIC
                ? "load s" + (top + 1) + " - " + field
                : "load s" + top + " s" + top + " " + field;
            if (Values.mayBeObject(Type.getType(access.desc))) {
                logWithObject(load);
            } else {
                log(load);
            }
        }
    }

    private void loadElement(AbstractInsnNode instruction, int array) {
        String load = "load s" + array + " s" + array + " [s" + (array + 1) + "] #";
        code.add(DUP);
        code.add(ISTORE, code.scratchLocal());
        code.add(instruction);
        if (instruction.getOpcode() == AALOAD) {
            code.add(DUP);
            code.add(ILOAD, code.scratchLocal());
            code.probe("loadedElement", Code.OBJECT + "I", sites.addLogged(load + " @"));
        } else {
            code.add(ILOAD, code.scratchLocal());
            code.probe("indexed", "I", sites.addLogged(load));
        }
    }

    private void storeElement(AbstractInsnNode instruction, int array) {
        Type element = ELEMENT_TYPES[instruction.getOpcode() - IASTORE];
        code.spill(element);
        code.add(DUP_X1);
        code.unspill(element);
        code.add(instruction);
        String store = "store s" + array + " [s" + (array + 1) + "] s" + (array + 2) + " #";
        code.probe("indexed", "I", sites.addLogged(store));
    }

    private void copy(int target, int source) {
        log("copy s" + target + " s" + source);
    }

    private void log(String instruction) {
        code.ran(sites.add(instruction));
    }

    /** Logs an instruction that left an object on top of the stack. */
    private void logWithObject(String instruction) {
        code.add(DUP);
        code.probe("produced", Code.OBJECT, sites.addLogged(instruction + " @"));
    }
}
