package probe;

import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;

/** Lambdas, method references, inner classes and string concatenation. */
public final class Lambdas {
    private final Object content;

    public Lambdas(Object content) {
        this.content = content;
    }

    public static void main(String[] args) {
        System.out.println(captured("kept", "dropped"));
        System.out.println(bound(new Lambdas("bound")));
        System.out.println(unbound(new Lambdas("unbound"), "dropped"));
        System.out.println(constructed("made").content);
        System.out.println(new Lambdas("outer").throughInnerClass());
        System.out.println(joined("number ", 7));
    }

    public static Object captured(Object kept, Object dropped) {
        Function<Object, Object> constant = ignored -> kept;
        return constant.apply(dropped);
    }

    public static Object bound(Lambdas holder) {
        Function<Object, Object> getter = holder::contentFor;
        return getter.apply(null);
    }

    public static Object unbound(Lambdas holder, Object dropped) {
        BiFunction<Lambdas, Object, Object> getter = Lambdas::contentFor;
        return getter.apply(holder, dropped);
    }

    public static Lambdas constructed(Object content) {
        Function<Object, Lambdas> maker = Lambdas::new;
        return maker.apply(content);
    }

    public static String joined(String text, int number) {
        return text + number;
    }

    /** The inner class stores its outer object before it calls {@code super()}. */
    public Object throughInnerClass() {
        return new Supplier<Object>() {
            @Override
            public Object get() {
                return content;
            }
        }.get();
    }

    public Object contentFor(Object ignored) {
        return content;
    }
}
