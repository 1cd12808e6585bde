package tracelode.agent;

import java.util.List;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Mutes the methods through which the JVM loads and links, and those that the user names, with all that they call. */
final class Muting implements Opcodes {
    private static final String THREAD_LOG = "java/tracelode/ThreadLog";
    /** A class, then how the name and descriptor of each of its muted methods start. */
    private static final String[][] MUTED = {
        {"java.lang.ClassLoader", "loadClass(Ljava/lang/String;)", "addClass(", "findNative(", "checkPackageAccess("},
        {"java.lang.invoke.MethodHandleNatives", "link", "findMethodHandleType("},
        {"java.lang.invoke.LambdaForm", "compileToBytecode("},
        {"jdk.internal.module.Modules", "transformedByAgent("},
    };

    private Muting() {
    }

    static boolean concerns(String className) {
        return entryOf(className) != null;
    }

    static byte[] apply(String className, byte[] bytes) {
        String[] entry = entryOf(className);
        ClassNode type = new ClassNode();
        new ClassReader(bytes).accept(type, ClassReader.EXPAND_FRAMES);
        for (MethodNode method : type.methods) {
            if (method.instructions.size() > 0 && isMuted(method, entry)) {
                mute(method);
            }
        }
        ClassWriter writer = new ClassWriter(0);
        type.accept(writer);
        return writer.toByteArray();
    }

    /** In a class without an entry, all but the constructors, which no one handler may cover. */
    private static boolean isMuted(MethodNode method, String[] entry) {
        if (entry == null) {
            return !"<init>".equals(method.name);
        }
        for (int i = 1; i < entry.length; i++) {
            if ((method.name + method.desc).startsWith(entry[i])) {
                return true;
            }
        }
        return false;
    }

    private static String[] entryOf(String className) {
        for (String[] entry : MUTED) {
            if (entry[0].equals(className)) {
                return entry;
            }
        }
        return null;
    }

    private static void mute(MethodNode method) {
        int log = method.maxLocals;
        List<Object> added = List.of(THREAD_LOG, INTEGER);
        InsnList code = method.instructions;
        for (AbstractInsnNode node : code.toArray()) {
            if (node instanceof FrameNode) {
                FrameNode frame = (FrameNode) node;
                frame.local = StackMaps.extended(frame.local, log, added);
            } else if (node.getOpcode() >= IRETURN && node.getOpcode() <= RETURN) {
                code.insertBefore(node, restore(log));
            }
        }
        LabelNode start = new LabelNode();
        LabelNode handler = new LabelNode();
        code.insert(start);
        code.insert(saveAndSet(log));
        code.add(handler);
        code.add(StackMaps.handlerFrame(StackMaps.extended(List.of(), log, added)));
        code.add(restore(log));
        code.add(new InsnNode(ATHROW));
        method.tryCatchBlocks.add(new TryCatchBlockNode(start, handler, handler, null));
        method.maxLocals += 2;
        method.maxStack += 3;
    }

    /** Keeps the thread's log in a local, and the old flag in the next. */
    private static InsnList saveAndSet(int log) {
        InsnList code = new InsnList();
        code.add(new MethodInsnNode(INVOKESTATIC, "java/tracelode/Threads", "currentLog", "()L" + THREAD_LOG + ";"));
        code.add(new VarInsnNode(ASTORE, log));
        code.add(new VarInsnNode(ALOAD, log));
        code.add(new FieldInsnNode(GETFIELD, THREAD_LOG, "muted", "Z"));
        code.add(new VarInsnNode(ISTORE, log + 1));
        code.add(new VarInsnNode(ALOAD, log));
        code.add(new InsnNode(ICONST_1));
        code.add(new FieldInsnNode(PUTFIELD, THREAD_LOG, "muted", "Z"));
        return code;
    }

    private static InsnList restore(int log) {
        InsnList code = new InsnList();
        code.add(new VarInsnNode(ALOAD, log));
        code.add(new VarInsnNode(ILOAD, log + 1));
        code.add(new FieldInsnNode(PUTFIELD, THREAD_LOG, "muted", "Z"));
        return code;
    }
}
