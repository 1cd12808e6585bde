package tracelode.agent;

import java.util.HashMap;
import java.util.Map;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.BasicInterpreter;
import org.objectweb.asm.tree.analysis.BasicValue;
import org.objectweb.asm.tree.analysis.Frame;
import org.objectweb.asm.tree.analysis.Interpreter;

/** The stack and locals before each instruction: the size of each value, and which objects await their constructor. */
final class Shapes {
    private final Map<AbstractInsnNode, Frame<BasicValue>> before = new HashMap<>();
    private final Map<AbstractInsnNode, Unconstructed> allocations = new HashMap<>();
    private final Unconstructed self = new Unconstructed(null);

    Shapes(String owner, MethodNode method) throws AnalyzerException {
        Frame<BasicValue>[] frames = new Analyzer<BasicValue>(new Tracker("<init>".equals(method.name))) {
            @Override
            protected Frame<BasicValue> newFrame(int locals, int stack) {
                return new ConstructingFrame(locals, stack);
            }

            @Override
            protected Frame<BasicValue> newFrame(Frame<? extends BasicValue> frame) {
                return new ConstructingFrame(frame.getLocals(), frame.getMaxStackSize()).init(frame);
            }
        }.analyze(owner, method);
        for (int i = 0; i < frames.length; i++) {
            before.put(method.instructions.get(i), frames[i]);
        }
    }

    /** Null if the instruction cannot be reached. */
    Frame<BasicValue> before(AbstractInsnNode instruction) {
        return before.get(instruction);
    }

    /** Whether the value is a constructor's receiver before {@code super(...)}. */
    boolean isUnconstructedThis(BasicValue value) {
        return value == self;
    }

    static boolean isUnconstructed(BasicValue value) {
        return value instanceof Unconstructed;
    }

    /** The {@code new} that an unconstructed object came from. */
    static AbstractInsnNode allocationOf(BasicValue value) {
        return ((Unconstructed) value).allocation;
    }

    /** A small number that no two objects share while both await their constructor. */
    int nesting(AbstractInsnNode allocation) {
        Unconstructed object = allocations.get(allocation);
        if (object.nesting < 0) {
            object.nesting = 0;
            Frame<BasicValue> frame = before(allocation);
            for (int i = 0; i < frame.getLocals() + frame.getStackSize(); i++) {
                BasicValue other = i < frame.getLocals() ? frame.getLocal(i) : frame.getStack(i - frame.getLocals());
                if (isUnconstructed(other) && other != self) {
                    object.nesting = Math.max(object.nesting, nesting(allocationOf(other)) + 1);
                }
            }
        }
        return object.nesting;
    }

    /** The most objects that await their constructor at once. */
    int maxUnconstructed() {
        int most = 0;
        for (AbstractInsnNode allocation : allocations.keySet()) {
            most = Math.max(most, nesting(allocation) + 1);
        }
        return most;
    }

    /** Equal only to itself. Its type is one that no ordinary value has. */
    private static final class Unconstructed extends BasicValue {
        final AbstractInsnNode allocation;
        int nesting = -1;

        Unconstructed(AbstractInsnNode allocation) {
            super(Type.getObjectType("unconstructed"));
            this.allocation = allocation;
        }

        @Override
        public boolean equals(Object other) {
            return this == other;
        }

        @Override
        public int hashCode() {
            return System.identityHashCode(this);
        }
    }

    private final class Tracker extends BasicInterpreter {
        private final boolean isConstructor;

        Tracker(boolean isConstructor) {
            super(Opcodes.ASM9);
            this.isConstructor = isConstructor;
        }

        @Override
        public BasicValue newParameterValue(boolean isInstanceMethod, int local, Type type) {
            return isConstructor && local == 0 ? self : newValue(type);
        }

        @Override
        public BasicValue newOperation(AbstractInsnNode instruction) throws AnalyzerException {
            if (instruction.getOpcode() != Opcodes.NEW) {
                return super.newOperation(instruction);
            }
            allocations.putIfAbsent(instruction, new Unconstructed(instruction));
            return allocations.get(instruction);
        }
    }

    /** Makes every alias of an object ordinary once its constructor has been called. */
    private static final class ConstructingFrame extends Frame<BasicValue> {
        ConstructingFrame(int locals, int stack) {
            super(locals, stack);
        }

        @Override
        public void execute(AbstractInsnNode instruction, Interpreter<BasicValue> interpreter)
            throws AnalyzerException {
            if (instruction.getOpcode() == Opcodes.INVOKESPECIAL) {
                MethodInsnNode call = (MethodInsnNode) instruction;
                if ("<init>".equals(call.name)) {
                    markConstructed(getStack(getStackSize() - 1 - Type.getArgumentTypes(call.desc).length));
                }
            }
            super.execute(instruction, interpreter);
        }

        private void markConstructed(BasicValue object) {
            for (int i = 0; i < getLocals(); i++) {
                if (getLocal(i) == object) {
                    setLocal(i, BasicValue.REFERENCE_VALUE);
                }
            }
            for (int i = 0; i < getStackSize(); i++) {
                if (getStack(i) == object) {
                    setStack(i, BasicValue.REFERENCE_VALUE);
                }
            }
        }
    }
}
