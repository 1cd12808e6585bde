package probe;

import java.util.function.BiFunction;
import java.util.function.Consumer;

/** Objects that are filled through a copy of their holder, or through a method reference. */
public final class Sharing {
    private Object content;

    public Sharing(Object content, Object ignored) {
        this.content = content;
    }

    public static void main(String[] args) {
        Sharing[] all = {made("first", "second")};
        fillThroughClone(all, "shared");
        replaceInClone(all, made("own", "none"));
        StringBuilder text = new StringBuilder();
        appendByReference(text, "bound");
        System.out.println(all[0].content + " " + text);
    }

    public static Sharing made(Object content, Object ignored) {
        BiFunction<Object, Object, Sharing> maker = Sharing::new;
        return maker.apply(content, ignored);
    }

    public static void fillThroughClone(Sharing[] all, Object content) {
        all.clone()[0].content = content;
    }

    public static void replaceInClone(Sharing[] all, Sharing other) {
        all.clone()[0] = other;
    }

    public static void appendByReference(StringBuilder text, String more) {
        Consumer<String> appender = text::append;
        appender.accept(more);
    }
}
