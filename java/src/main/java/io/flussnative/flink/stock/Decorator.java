package io.flussnative.flink.stock;

import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.annotation.Internal;

/**
 * Replaces some methods of one of stock's objects, and keeps all of its interfaces.
 *
 * <p>A subclass cannot do that. The interfaces differ between tables and between connector
 * versions, and Flink plans another job for a table source that has one more or one less.
 */
@Internal
@SuppressWarnings(
        "serial") // A proxy is serialized only if stock's object and the overrides can be.
public final class Decorator implements InvocationHandler, Serializable {
    private static final long serialVersionUID = 1L;

    private final Object stock;
    private final Object overrides;

    private Decorator(Object stock, Object overrides) {
        this.stock = stock;
        this.overrides = overrides;
    }

    /**
     * A call goes to {@code overrides} if its class, which must be public, itself declares that
     * method. Any other call goes to {@code stock}. The {@code hidden} interfaces are left out.
     */
    public static <T> T around(Class<T> type, T stock, Object overrides, Class<?>... hidden) {
        Set<Class<?>> interfaces = new LinkedHashSet<>();
        for (Class<?> each = stock.getClass(); each != null; each = each.getSuperclass()) {
            interfaces.addAll(List.of(each.getInterfaces()));
        }
        List.of(hidden).forEach(interfaces::remove);
        return type.cast(
                Proxy.newProxyInstance(
                        stock.getClass().getClassLoader(),
                        interfaces.toArray(new Class<?>[0]),
                        new Decorator(stock, overrides)));
    }

    /** Stock's own object, whether or not {@code object} has been decorated. */
    public static Object unwrap(Object object) {
        return of(object).map(it -> it.stock).orElse(object);
    }

    /** The overrides of {@code object}, if it has been decorated with some of that type. */
    public static <T> Optional<T> overridesOf(Object object, Class<T> type) {
        return of(object).map(it -> it.overrides).filter(type::isInstance).map(type::cast);
    }

    private static Optional<Decorator> of(Object object) {
        return Optional.of(object)
                .filter(it -> Proxy.isProxyClass(it.getClass()))
                .map(Proxy::getInvocationHandler)
                .filter(Decorator.class::isInstance)
                .map(Decorator.class::cast);
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        if (method.getDeclaringClass() == Object.class && method.getName().equals("equals")) {
            return proxy == arguments[0];
        }
        try {
            for (Method override : overrides.getClass().getDeclaredMethods()) {
                if (Modifier.isPublic(override.getModifiers())
                        && override.getName().equals(method.getName())
                        && Arrays.equals(
                                override.getParameterTypes(), method.getParameterTypes())) {
                    return override.invoke(overrides, arguments);
                }
            }
            return method.invoke(stock, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
