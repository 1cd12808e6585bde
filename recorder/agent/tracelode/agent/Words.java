package tracelode.agent;

import java.nio.charset.StandardCharsets;
import org.objectweb.asm.Opcodes;

/** Spells the JVM's names as words of the template. */
final class Words {
    private static final String HEX = "0123456789ABCDEF";

    private Words() {
    }

    static String dotted(String internalName) {
        return internalName.replace('/', '.');
    }

    static String className(String internalName) {
        return name(dotted(internalName));
    }

    static String field(String owner, String name) {
        return className(owner) + "." + name(name);
    }

    static String method(String owner, String name, String descriptor) {
        return field(owner, name) + escape(descriptor, "%");
    }

    /** Other languages than Java allow brackets in a name, which must not pass for the descriptor's. */
    static String name(String name) {
        return escape(name, "%(");
    }

    static String access(int flags) {
        if ((flags & Opcodes.ACC_PUBLIC) != 0) {
            return "public";
        } else if ((flags & Opcodes.ACC_PROTECTED) != 0) {
            return "protected";
        }
        return (flags & Opcodes.ACC_PRIVATE) != 0 ? "private" : "package";
    }

    /** Why something is untraced, as the rest of a line. */
    static String reason(Throwable cause) {
        String message = cause.getMessage() == null ? cause.getClass().getName() : cause.getMessage();
        return escape(message, "%").replace("%20", " ");
    }

    private static String escape(String text, String reserved) {
        StringBuilder word = new StringBuilder(text.length());
        for (byte unit : text.getBytes(StandardCharsets.UTF_8)) {
            if (unit > ' ' && unit < 0x7F && reserved.indexOf(unit) < 0) {
                word.append((char) unit);
            } else {
                word.append('%').append(HEX.charAt(unit >> 4 & 0xF)).append(HEX.charAt(unit & 0xF));
            }
        }
        return word.toString();
    }
}
