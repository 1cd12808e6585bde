package tracelode.agent;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.FrameNode;

/** Builds stack map frames from those that a method has. Computing them afresh would have to load classes. */
final class StackMaps {
    private StackMaps() {
    }

    /** The given locals, then unusable ones up to {@code firstAdded}, then the added ones. */
    static List<Object> extended(List<Object> locals, int firstAdded, List<Object> added) {
        List<Object> all = new ArrayList<>(locals);
        int slots = 0;
        for (Object type : locals) {
            slots += Opcodes.LONG.equals(type) || Opcodes.DOUBLE.equals(type) ? 2 : 1;
        }
        for (; slots < firstAdded; slots++) {
            all.add(Opcodes.TOP);
        }
        all.addAll(added);
        return all;
    }

    static FrameNode frame(List<Object> locals, Object... stack) {
        return new FrameNode(Opcodes.F_NEW, locals.size(), locals.toArray(), stack.length, stack);
    }

    static FrameNode handlerFrame(List<Object> locals) {
        return frame(locals, "java/lang/Throwable");
    }
}
