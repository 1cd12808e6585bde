package tracelode.agent;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;

/** Logs {@code catch} in a method's own exception handlers, and adds those that log {@code unwind}. */
final class Handlers implements Opcodes {
    /** The verifier wants separate handlers before and after {@code super(...)}, and none around it. */
    enum Cover { NONE, BEFORE_SUPER, ORDINARY }

    private static final Type THROWABLE = Type.getType(Throwable.class);

    private final MethodNode method;
    private final Code code;
    private final Sites sites;
    private final boolean needsStackMaps;
    private LabelNode beforeSuperHandler;
    private LabelNode ordinaryHandler;
    private Cover cover = Cover.NONE;
    private LabelNode coverStart;

    Handlers(MethodNode method, Code code, Sites sites, boolean needsStackMaps) {
        this.method = method;
        this.code = code;
        this.sites = sites;
        this.needsStackMaps = needsStackMaps;
    }

    /** Chooses the handler for the code that is added from now on. */
    void cover(Cover next) {
        if (next == cover) {
            return;
        }
        LabelNode here = code.mark();
        if (cover != Cover.NONE) {
            method.tryCatchBlocks.add(new TryCatchBlockNode(coverStart, here, handlerOfCover(), null));
        }
        cover = next;
        coverStart = here;
    }

    /**
     * Starts one of the method's own handlers, whose stack map frame is given if it has one. If the probe overflows the
     * stack, the rest of the invocation goes unrecorded. The error must not escape: it would skip a {@code finally},
     * and loop for ever in the handler of a {@code synchronized} block, which covers itself.
     */
    void logCatch(FrameNode stackMap) {
        LabelNode done = new LabelNode();
        code.add(DUP);
        code.spill(THROWABLE);
        LabelNode start = code.mark();
        code.probe("resumed", Code.OBJECT, sites.addLogged("catch s0 @"));
        LabelNode end = code.mark();
        code.add(new JumpInsnNode(GOTO, done));

        method.tryCatchBlocks.add(0, new TryCatchBlockNode(start, end, code.mark(), null));
        List<Object> locals = new ArrayList<>();
        if (stackMap != null) {
            locals.addAll(stackMap.local);
            locals.add(stackMap.stack.get(0));
            code.add(StackMaps.handlerFrame(locals));
        }
        code.add(POP);
        code.add(ACONST_NULL);
        code.add(ASTORE, code.frameLocal());

        code.add(done);
        if (stackMap != null) {
            code.add(StackMaps.frame(locals));
        }
        code.unspill(THROWABLE);
    }

    /** Adds the handlers that were used, after all other code. */
    void finish() {
        cover(Cover.NONE);
        addUnwindHandler(beforeSuperHandler, List.of(UNINITIALIZED_THIS));
        addUnwindHandler(ordinaryHandler, List.of());
    }

    private LabelNode handlerOfCover() {
        if (cover == Cover.BEFORE_SUPER) {
            beforeSuperHandler = beforeSuperHandler == null ? new LabelNode() : beforeSuperHandler;
            return beforeSuperHandler;
        }
        ordinaryHandler = ordinaryHandler == null ? new LabelNode() : ordinaryHandler;
        return ordinaryHandler;
    }

    private void addUnwindHandler(LabelNode handler, List<Object> locals) {
        if (handler != null) {
            code.add(handler);
            if (needsStackMaps) {
                code.add(StackMaps.handlerFrame(code.withAddedLocals(locals)));
            }
            code.probe("unwinding");
            code.add(ATHROW);
        }
    }
}
