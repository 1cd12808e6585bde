package java.tracelode;

/** What a call instruction asks for. */
public final class Call {
    /** Name and descriptor, interned; null for {@code invokedynamic}, which has no direct target. */
    final String signature;
    final boolean isStatic;
    /** For a constructor call, a class that the new object is an instance of. */
    final String constructedClass;
    /** Whether this is a constructor's {@code super(...)} or {@code this(...)}. */
    final boolean isChained;

    private Call(String signature, boolean isStatic, String constructedClass, boolean isChained) {
        this.signature = signature == null ? null : signature.intern();
        this.isStatic = isStatic;
        this.constructedClass = constructedClass;
        this.isChained = isChained;
    }

    /** A call of a method. */
    public static Call ofMethod(String signature, boolean isStatic) {
        return new Call(signature, isStatic, null, false);
    }

    /** A call of a constructor. */
    public static Call ofConstructor(String signature, String constructedClass, boolean isChained) {
        return new Call(signature, false, constructedClass.intern(), isChained);
    }

    /** An {@code invokedynamic}. */
    public static Call dynamic() {
        return new Call(null, true, null, false);
    }

    boolean names(TracedMethod method) {
        return signature == method.signature && isStatic == method.isStatic;
    }

    boolean couldConstruct(Object object) {
        for (Class<?> type = object.getClass(); type != null; type = type.getSuperclass()) {
            if (type.getName().equals(constructedClass)) {
                return true;
            }
        }
        return false;
    }
}
