package dev.forebay.jq;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import net.thisptr.jackson.jq.Expression;
import net.thisptr.jackson.jq.internal.misc.Pair;
import org.jspecify.annotations.Nullable;

/** Reads and changes the library's syntax tree, for which it has no interface. A field that is gone throws. */
final class Tree {
    private static final String NODES = "net.thisptr.jackson.jq.internal.";

    private Tree() {}

    static @Nullable Object get(Object node, String name) {
        return read(field(node, name), node);
    }

    static String text(Object node, String name) {
        return String.valueOf(get(node, name));
    }

    static List<?> list(Object node, String name) {
        return get(node, name) instanceof List<?> items ? items : List.of();
    }

    static void set(Object node, String name, Object value) {
        write(field(node, name), node, value);
    }

    /** Wraps each expression in one field. */
    static void wrap(Object node, String name, UnaryOperator<Expression> wrapper) {
        Field field = field(node, name);
        write(field, node, map(read(field, node), part -> part instanceof Expression e ? wrapper.apply(e) : part));
    }

    /** Replaces each node that is directly below this one. */
    static void replaceParts(Object node, UnaryOperator<Object> replacement) {
        for (Field field : fields(node)) {
            write(field, node, map(read(field, node), replacement));
        }
    }

    static List<Object> parts(Object node) {
        List<Object> parts = new ArrayList<>();
        replaceParts(node, part -> {
            parts.add(part);
            return part;
        });
        return parts;
    }

    private static @Nullable Object map(@Nullable Object value, UnaryOperator<Object> replacement) {
        if (value instanceof List<?> items) {
            List<@Nullable Object> mapped = new ArrayList<>();
            items.forEach(item -> mapped.add(map(item, replacement)));
            return mapped;
        }
        if (value instanceof Pair<?, ?> pair) {
            return Pair.of(map(pair._1, replacement), map(pair._2, replacement));
        }
        if (value instanceof Expression
                || (value != null && value.getClass().getName().startsWith(NODES + "tree."))) {
            return replacement.apply(value);
        }
        return value;
    }

    private static List<Field> fields(Object node) {
        List<Field> fields = new ArrayList<>();
        for (Class<?> type = node.getClass(); type.getName().startsWith(NODES); type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers())) {
                    field.setAccessible(true);
                    fields.add(field);
                }
            }
        }
        return fields;
    }

    private static Field field(Object node, String name) {
        return fields(node).stream()
                .filter(field -> field.getName().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(node.getClass() + " has no field " + name));
    }

    private static @Nullable Object read(Field field, Object node) {
        try {
            return field.get(node);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void write(Field field, Object node, @Nullable Object value) {
        try {
            field.set(node, value);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }
}
