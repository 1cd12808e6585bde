package tracelode.agent;

import java.tracelode.Call;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.analysis.BasicValue;
import org.objectweb.asm.tree.analysis.Frame;

/** Rewrites calls, and the making of objects and lambdas. */
final class Calls implements Opcodes {
    private static final String LAMBDA_FACTORY = "java/lang/invoke/LambdaMetafactory";
    private static final String CONCAT_FACTORY = "java/lang/invoke/StringConcatFactory";

    private final String owner;
    private final Code code;
    private final Sites sites;
    private final Shapes shapes;
    private final Handlers handlers;

    Calls(String owner, Code code, Sites sites, Shapes shapes, Handlers handlers) {
        this.owner = owner;
        this.code = code;
        this.sites = sites;
        this.shapes = shapes;
        this.handlers = handlers;
    }

    void rewriteNew(AbstractInsnNode allocation, Frame<BasicValue> shape) {
        code.add(allocation);
        if (Values.isValueClass(((TypeInsnNode) allocation).desc)) {
            code.ran(sites.addLogged("literal s" + shape.getStackSize()));
            return;
        }
        code.add(ALOAD, code.frameLocal());
        code.push(sites.addLogged("new s" + shape.getStackSize() + " @"));
        code.invokeProbe("allocated", "(" + Code.FRAME + "I)J");
        code.add(LSTORE, code.idLocal(shapes.nesting(allocation)));
    }

    void rewrite(MethodInsnNode call, Frame<BasicValue> shape) {
        Type[] arguments = Type.getArgumentTypes(call.desc);
        boolean isStatic = call.getOpcode() == INVOKESTATIC;
        int first = shape.getStackSize() - arguments.length - (isStatic ? 0 : 1);
        String declarer = call.owner.startsWith("[") ? "java/lang/Object" : call.owner;
        int site = addCall(Words.method(declarer, call.name, call.desc) + (isStatic ? " -" : ""), first, shape);
        if (!"<init>".equals(call.name)) {
            sites.attach(site, Call.ofMethod(call.name + call.desc, isStatic));
            if (isStatic) {
                code.probe("call", "", site);
            } else {
                code.spill(arguments);
                code.add(DUP);
                code.probe("call", Code.OBJECT, site);
                code.unspill(arguments);
            }
            code.add(call);
            logResult(call.desc, first);
        } else if (Values.isValueClass(call.owner)) {
            constructValue(call, site, aliasesOf(first, shape));
        } else {
            constructObject(call, site, shape.getStack(first));
        }
    }

    void rewrite(InvokeDynamicInsnNode call, Frame<BasicValue> shape) {
        int first = shape.getStackSize() - Type.getArgumentTypes(call.desc).length;
        String factory = call.bsm.getOwner();
        if (LAMBDA_FACTORY.equals(factory)) {
            makeLambda(call, first, shape.getStackSize());
            return;
        }
        String target = Words.method(factory, CONCAT_FACTORY.equals(factory) ? "concat" : call.name, call.desc);
        int site = addCall(target + " -", first, shape);
        sites.attach(site, Call.dynamic());
        code.probe("call", "", site);
        code.add(call);
        logResult(call.desc, first);
    }

    private int addCall(String start, int firstOperand, Frame<BasicValue> shape) {
        StringBuilder instruction = new StringBuilder("call ").append(start);
        for (int i = firstOperand; i < shape.getStackSize(); i++) {
            instruction.append(" s").append(i);
        }
        return sites.addLogged(instruction.toString());
    }

    private void logResult(String descriptor, int position) {
        Type type = Type.getReturnType(descriptor);
        if (Values.mayBeObject(type)) {
            code.add(DUP);
            code.probe("resumed", Code.OBJECT, sites.addLogged("result s" + position + " @"));
        } else {
            code.probe("resumed", "", sites.addLogged(type.getSort() == Type.VOID ? "result" : "result s" + position));
        }
    }

    private void constructObject(MethodInsnNode call, int site, BasicValue object) {
        boolean isChained = shapes.isUnconstructedThis(object);
        sites.attach(site, Call.ofConstructor(call.name + call.desc, Words.dotted(isChained ? owner : call.owner),
            isChained));
        if (isChained) {
            code.probe("chain", "", site);
        } else {
            code.add(LLOAD, code.idLocal(shapes.nesting(Shapes.allocationOf(object))));
            code.probe("construct", "J", site);
        }
        // The copy that stays on the stack is a usable object after the call.
        Type[] arguments = Type.getArgumentTypes(call.desc);
        code.spill(arguments);
        code.add(DUP);
        code.unspill(arguments);
        if (isChained) {
            handlers.cover(Handlers.Cover.NONE);
            code.add(call);
            handlers.cover(Handlers.Cover.ORDINARY);
        } else {
            code.add(call);
        }
        code.probe("constructed", Code.OBJECT, sites.addLogged("result"));
    }

    private void constructValue(MethodInsnNode call, int site, List<String> holders) {
        sites.attach(site, Call.ofMethod(call.name + call.desc, false));
        code.probe("call", "", site);
        code.add(call);
        code.probe("resumed", "", sites.addLogged(holders.isEmpty() ? "result" : "result " + holders.get(0)));
        for (int i = 1; i < holders.size(); i++) {
            sites.add("copy " + holders.get(i) + " " + holders.get(0));
        }
    }

    /** The variables that still hold a constructor's receiver after the call. */
    private static List<String> aliasesOf(int receiver, Frame<BasicValue> shape) {
        List<String> aliases = new ArrayList<>();
        for (int i = 0; i < receiver; i++) {
            if (shape.getStack(i) == shape.getStack(receiver)) {
                aliases.add("s" + i);
            }
        }
        for (int i = 0; i < shape.getLocals(); i++) {
            if (shape.getLocal(i) == shape.getStack(receiver)) {
                aliases.add("v" + i);
            }
        }
        return aliases;
    }

    /** The lambda takes the place of its first captured value on the stack, so it is built in a temporary. */
    private void makeLambda(InvokeDynamicInsnNode call, int first, int end) {
        code.add(call);
        code.add(DUP);
        code.probe("produced", Code.OBJECT, sites.addLogged("new t @"));
        for (int i = first; i < end; i++) {
            sites.add("store t #" + (i - first) + " s" + i);
        }
        if (end > first && isBoundReference(call)) {
            // If the method is not recorded, calling the lambda is a hole, which must be able to fill the receiver.
            sites.add("store s" + first + " #bound t");
        }
        sites.add("copy s" + first + " t");
    }

    private static boolean isBoundReference(InvokeDynamicInsnNode call) {
        Handle target = (Handle) call.bsmArgs[1];
        boolean isVirtual = target.getTag() == H_INVOKEVIRTUAL || target.getTag() == H_INVOKEINTERFACE;
        return isVirtual && !target.getName().startsWith("lambda$");
    }
}
