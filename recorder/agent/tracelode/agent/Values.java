package tracelode.agent;

import java.util.Set;
import org.objectweb.asm.Type;

/** Tells objects, which have an id, from values. The probes know the same classes at run time. */
final class Values {
    private static final Set<String> VALUE_CLASSES = Set.of(
        "java/lang/String", "java/lang/Integer", "java/lang/Long", "java/lang/Character", "java/lang/Boolean",
        "java/lang/Double", "java/lang/Float", "java/lang/Short", "java/lang/Byte", "java/lang/Class");

    private Values() {
    }

    static boolean isValueClass(String internalName) {
        return VALUE_CLASSES.contains(internalName);
    }

    static boolean mayBeObject(Type type) {
        return type.getSort() == Type.ARRAY || type.getSort() == Type.OBJECT && !isValueClass(type.getInternalName());
    }
}
