package tracelode.agent;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.VarInsnNode;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.BasicValue;
import org.objectweb.asm.tree.analysis.Frame;

/** Walks through one method and writes it anew, with probes. */
final class MethodRewriter implements Opcodes {
    /** The most that a probe's operands add to the stack. */
    private static final int PROBE_STACK = 6;

    private final MethodNode method;
    private final Shapes shapes;
    private final Sites sites = new Sites();
    private final Code code;
    private final Handlers handlers;
    private final Moves moves;
    private final Calls calls;
    private final Jumps jumps;
    private final Set<LabelNode> jumpTargets = new HashSet<>();
    private final Set<LabelNode> handlerStarts = new HashSet<>();
    /** Stack maps name an unconstructed object by a label, which must stay right in front of its {@code new}. */
    private final Map<AbstractInsnNode, LabelNode> allocationLabels = new HashMap<>();

    private MethodRewriter(ClassNode owner, MethodNode method) throws AnalyzerException {
        this.method = method;
        shapes = new Shapes(owner.name, method);
        code = new Code(method.maxLocals, shapes.maxUnconstructed());
        handlers = new Handlers(method, code, sites, (owner.version & 0xFFFF) >= V1_6);
        moves = new Moves(code, sites);
        calls = new Calls(owner.name, code, sites, shapes, handlers);
        jumps = new Jumps(code, sites);
    }

    /** Changes the method in place. After an exception it is unusable. */
    static Sites rewrite(ClassNode owner, MethodNode method) throws AnalyzerException {
        MethodRewriter rewriter = new MethodRewriter(owner, method);
        rewriter.rewriteAll(rewriter.takeInstructions());
        return rewriter.sites;
    }

    /** Notes where control can arrive, extends the stack maps, and empties the method. */
    private AbstractInsnNode[] takeInstructions() {
        for (TryCatchBlockNode block : method.tryCatchBlocks) {
            handlerStarts.add(block.handler);
        }
        AbstractInsnNode[] nodes = method.instructions.toArray();
        for (AbstractInsnNode node : nodes) {
            jumpTargets.addAll(Jumps.targetsOf(node));
            if (node instanceof FrameNode) {
                FrameNode stackMap = (FrameNode) node;
                stackMap.local = code.withAddedLocals(withAllocationLabels(stackMap.local));
                stackMap.stack = withAllocationLabels(stackMap.stack);
            }
        }
        for (AbstractInsnNode node : nodes) {
            method.instructions.remove(node);
        }
        return nodes;
    }

    private List<Object> withAllocationLabels(List<Object> types) {
        List<Object> relabelled = new ArrayList<>(types);
        for (int i = 0; i < types.size(); i++) {
            if (types.get(i) instanceof LabelNode) {
                AbstractInsnNode allocation = (LabelNode) types.get(i);
                while (allocation.getOpcode() < 0) {
                    allocation = allocation.getNext();
                }
                allocationLabels.putIfAbsent(allocation, new LabelNode());
                relabelled.set(i, allocationLabels.get(allocation));
            }
        }
        return relabelled;
    }

    private void rewriteAll(AbstractInsnNode[] nodes) {
        logStart();
        boolean startsHandler = false;
        FrameNode stackMap = null;
        for (AbstractInsnNode node : nodes) {
            if (node.getOpcode() >= 0) {
                rewriteInstruction(node, startsHandler, stackMap);
                startsHandler = false;
                stackMap = null;
                continue;
            }
            code.add(node);
            if (node instanceof LineNumberNode) {
                sites.setSourceLine(((LineNumberNode) node).line);
            } else if (node instanceof FrameNode) {
                stackMap = (FrameNode) node;
            } else if (handlerStarts.contains(node)) {
                startsHandler = true;
            } else if (jumpTargets.contains(node)) {
                sites.interrupt();
            }
        }
        handlers.finish();
        method.instructions = code.instructions();
        method.maxLocals = code.maxLocals();
        method.maxStack += PROBE_STACK;
    }

    /** The first sites are in the order that {@code TracedMethod} names. */
    private void logStart() {
        for (String fixed : new String[] {"enter", "callback", "forward", "unwind"}) {
            sites.addLogged(fixed);
        }
        sites.interrupt();
        boolean isStatic = (method.access & ACC_STATIC) != 0;
        if (isStatic || isConstructor()) {
            code.add(ACONST_NULL);
        } else {
            code.add(ALOAD, 0);
        }
        code.push(sites.methodNumber());
        code.invokeProbe("start", "(" + Code.OBJECT + "I)" + Code.FRAME);
        code.add(ASTORE, code.frameLocal());

        int local = 0;
        if (!isStatic) {
            sites.addLogged("param v" + local++ + " @");
        }
        for (Type type : Type.getArgumentTypes(method.desc)) {
            logParameter(type, local);
            local += type.getSize();
        }
        code.probe("started");
        code.clearIds();
    }

    private void logParameter(Type type, int local) {
        if (Values.mayBeObject(type)) {
            code.add(ALOAD, local);
            code.probe("parameter", Code.OBJECT, sites.addLogged("param v" + local + " @"));
            return;
        }
        int site = sites.add("param v" + local);
        if (site != Sites.IMPLIED) {
            code.probe("parameter", "", site);
        }
    }

    private void rewriteInstruction(AbstractInsnNode instruction, boolean startsHandler, FrameNode stackMap) {
        Frame<BasicValue> shape = shapes.before(instruction);
        handlers.cover(shape == null ? Handlers.Cover.NONE : coverOf(instruction, shape));
        if (shape != null && startsHandler) {
            handlers.logCatch(stackMap);
        }
        if (allocationLabels.containsKey(instruction)) {
            code.add(allocationLabels.get(instruction));
        }
        if (shape == null) {
            code.add(instruction);
        } else if (instruction instanceof MethodInsnNode) {
            calls.rewrite((MethodInsnNode) instruction, shape);
        } else if (instruction instanceof InvokeDynamicInsnNode) {
            calls.rewrite((InvokeDynamicInsnNode) instruction, shape);
        } else if (instruction.getOpcode() == NEW) {
            calls.rewriteNew(instruction, shape);
        } else if (Jumps.transfersControl(instruction)) {
            jumps.rewrite(instruction, shape);
        } else {
            moves.rewrite(instruction, shape);
        }
    }

    private Handlers.Cover coverOf(AbstractInsnNode instruction, Frame<BasicValue> shape) {
        if (!isConstructor()) {
            return Handlers.Cover.ORDINARY;
        }
        BasicValue receiver = shape.getLocal(0);
        if (!shapes.isUnconstructedThis(receiver)) {
            return receiver.isReference() ? Handlers.Cover.ORDINARY : Handlers.Cover.NONE;
        }
        int opcode = instruction.getOpcode();
        if (opcode >= ISTORE && opcode <= ASTORE && ((VarInsnNode) instruction).var == 0) {
            throw new IllegalArgumentException("overwrites its receiver before it is constructed");
        }
        return Handlers.Cover.BEFORE_SUPER;
    }

    private boolean isConstructor() {
        return "<init>".equals(method.name);
    }
}
