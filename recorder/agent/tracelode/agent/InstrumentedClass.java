package tracelode.agent;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.InnerClassNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.analysis.AnalyzerException;

/** A class with probes in every method that can take them, and its part of the template. */
final class InstrumentedClass {
    private final ClassReader reader;
    private final ClassNode type;
    private final Map<MethodNode, Sites> traced = new HashMap<>();
    private final Map<MethodNode, String> untraced = new HashMap<>();
    private final String fingerprint;
    private final byte[] bytes;

    InstrumentedClass(byte[] original) {
        reader = new ClassReader(original);
        type = read();
        for (MethodNode method : new ArrayList<>(type.methods)) {
            if (method.instructions.size() > 0) {
                try {
                    traced.put(method, MethodRewriter.rewrite(type, method));
                } catch (AnalyzerException | RuntimeException e) {
                    restore(method.name, method.desc, Words.reason(e));
                }
            }
        }
        bytes = write();
        fingerprint = type.name + " " + hash(describe(0));
    }

    byte[] bytes() {
        return bytes;
    }

    /** Equal for classes whose lines in the template are equal. */
    String fingerprint() {
        return fingerprint;
    }

    int siteCount() {
        int count = 0;
        for (Sites sites : traced.values()) {
            count += sites.count();
        }
        return count;
    }

    /** The class's lines in the template. */
    String describe(int firstSite) {
        StringBuilder lines = new StringBuilder();
        describeClass(lines);
        int site = firstSite;
        for (MethodNode method : type.methods) {
            String name = Words.method(type.name, method.name, method.desc);
            if (untraced.containsKey(method)) {
                lines.append("untraced ").append(name).append(' ').append(untraced.get(method)).append('\n');
                continue;
            }
            lines.append("method ").append(name).append(' ').append(Words.access(method.access))
                .append((method.access & Opcodes.ACC_STATIC) != 0 ? " static" : "")
                .append((method.access & Opcodes.ACC_SYNTHETIC) != 0 ? " synthetic" : "").append('\n');
            Sites sites = traced.get(method);
            if (sites != null) {
                sites.describe(site, lines);
                site += sites.count();
            }
        }
        return lines.toString();
    }

    /** Tells the probes about the methods. */
    void register(int firstSite) {
        int site = firstSite;
        for (MethodNode method : type.methods) {
            Sites sites = traced.get(method);
            if (sites != null) {
                sites.register(type.name, method, site);
                site += sites.count();
            }
        }
    }

    private ClassNode read() {
        ClassNode node = new ClassNode();
        reader.accept(node, ClassReader.EXPAND_FRAMES);
        return node;
    }

    private byte[] write() {
        while (true) {
            try {
                // Keeping the constant pool keeps unknown attributes valid, and makes retransforming much faster.
                ClassWriter writer = new ClassWriter(reader, 0);
                type.accept(writer);
                return writer.toByteArray();
            } catch (MethodTooLargeException e) {
                if (!restore(e.getMethodName(), e.getDescriptor(), "too large with probes")) {
                    throw e;
                }
            }
        }
    }

    /** Puts a method's original code back. False if it is back already. */
    private boolean restore(String name, String descriptor, String reason) {
        List<MethodNode> originals = read().methods;
        for (int i = 0; i < originals.size(); i++) {
            MethodNode original = originals.get(i);
            if (original.name.equals(name) && original.desc.equals(descriptor)
                && !untraced.containsKey(type.methods.get(i))) {
                traced.remove(type.methods.set(i, original));
                untraced.put(original, reason);
                return true;
            }
        }
        return false;
    }

    private void describeClass(StringBuilder lines) {
        lines.append("class ").append(Words.className(type.name)).append(' ').append(Words.access(declaredAccess()));
        if (type.superName != null) {
            lines.append(" extends ").append(Words.className(type.superName));
        }
        lines.append(type.interfaces.isEmpty() ? "" : " implements");
        for (String name : type.interfaces) {
            lines.append(' ').append(Words.className(name));
        }
        lines.append(type.fields.isEmpty() ? "" : " fields");
        for (FieldNode field : type.fields) {
            lines.append(' ').append(Words.name(field.name));
        }
        lines.append('\n');
    }

    /** The flags of a nested class itself say only public or not. */
    private int declaredAccess() {
        for (InnerClassNode inner : type.innerClasses) {
            if (inner.name.equals(type.name)) {
                return inner.access;
            }
        }
        return type.access;
    }

    /** 64-bit FNV-1a. */
    private static long hash(String text) {
        long hash = 0xCBF29CE484222325L;
        for (int i = 0; i < text.length(); i++) {
            hash = (hash ^ text.charAt(i)) * 0x100000001B3L;
        }
        return hash;
    }
}
