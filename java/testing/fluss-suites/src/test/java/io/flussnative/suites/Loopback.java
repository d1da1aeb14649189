package io.flussnative.suites;

import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** The suites' ZooKeeper and Flink listen on all interfaces, and take no setting from outside. */
final class Loopback {
    private Loopback() {}

    /** From now on this JVM takes "any address" to mean loopback. */
    static void replaceTheWildcardAddress() {
        try {
            Object addresses = open(InetAddress.class, "impl").get(null);
            open(addresses.getClass(), "anyLocalAddress")
                    .set(addresses, InetAddress.getLoopbackAddress());
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("This JDK keeps its wildcard address elsewhere", e);
        }
        if (!new InetSocketAddress(0).getAddress().isLoopbackAddress()) {
            throw new IllegalStateException("The suites would listen on all interfaces");
        }
    }

    private static Field open(Class<?> owner, String name) throws NoSuchFieldException {
        Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }
}
