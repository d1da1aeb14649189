package io.flussnative.flink.stock;

import io.flussnative.flink.options.Fallback;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;

/**
 * Reads and sets the private fields of stock's sources and splits. Only this package and those
 * below it may do so.
 */
@Internal
public final class StockFields {
    private StockFields() {}

    @SuppressWarnings("unchecked")
    public static <V> V read(Object owner, String name, Class<? super V> type) throws Fallback {
        try {
            return (V) type.cast(field(owner, name).get(owner));
        } catch (ReflectiveOperationException | RuntimeException e) {
            throw otherConnector(e);
        }
    }

    public static void write(Object owner, String name, Object value) throws Fallback {
        try {
            field(owner, name).set(owner, value);
        } catch (ReflectiveOperationException | RuntimeException e) {
            throw otherConnector(e);
        }
    }

    /** Calls a static method of one of stock's plugins, which we are not compiled against. */
    public static Object call(String className, String method, Object argument) throws Exception {
        try {
            return Class.forName(className)
                    .getMethod(method, argument.getClass())
                    .invoke(null, argument);
        } catch (ClassNotFoundException | NoSuchMethodException | IllegalAccessException e) {
            throw otherConnector(e);
        }
    }

    /**
     * Loads all types in the signatures of {@code type}, and fails if it lacks a method of {@code
     * api}.
     */
    public static void link(Class<?> type, Class<?> api) {
        type.getDeclaredFields();
        type.getDeclaredMethods();
        for (Method method : type.getMethods()) {
            if (method.getDeclaringClass() == api && Modifier.isAbstract(method.getModifiers())) {
                throw new AbstractMethodError(type.getName() + " lacks " + method);
            }
        }
    }

    /**
     * Calls a method whose parameters have just the classes of the arguments, whatever its access.
     */
    public static Object invoke(Object owner, String name, Object... arguments) throws Fallback {
        try {
            Method method =
                    owner.getClass()
                            .getDeclaredMethod(
                                    name,
                                    Stream.of(arguments)
                                            .map(Object::getClass)
                                            .toArray(Class<?>[]::new));
            method.setAccessible(true);
            return method.invoke(owner, arguments);
        } catch (ReflectiveOperationException | RuntimeException e) {
            throw otherConnector(e);
        }
    }

    private static Field field(Object owner, String name) throws NoSuchFieldException {
        for (Class<?> type = owner.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (field.getName().equals(name)) {
                    field.setAccessible(true);
                    return field;
                }
            }
        }
        throw new NoSuchFieldException(name);
    }

    private static Fallback otherConnector(Exception cause) {
        return new Fallback(
                "the Fluss connector on the class path is not the one that this jar was built for: "
                        + cause);
    }
}
