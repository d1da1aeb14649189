package io.flussnative.suites;

import static org.junit.platform.commons.support.AnnotationSupport.findAnnotatedMethods;
import static org.junit.platform.commons.support.HierarchyTraversalMode.BOTTOM_UP;
import static org.junit.platform.commons.support.HierarchyTraversalMode.TOP_DOWN;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * Repeats a test once if it failed inside one of Fluss's set-up helpers. Those have races that we
 * cannot mend, since the suites run unchanged, and they run none of our code.
 */
public final class RepeatAfterSetUpRace implements InvocationInterceptor {
    private static final Set<String> HELPERS =
            Set.of(
                    "org.apache.fluss.flink.utils.FlinkTestBase.waitUntilPartitions",
                    "org.apache.fluss.flink.utils.FlinkTestBase.writeRows",
                    "org.apache.fluss.server.testutils.FlussClusterExtension.triggerAndWaitSnapshot");

    @Override
    public void interceptTestMethod(
            Invocation<Void> first, ReflectiveInvocationContext<Method> call, ExtensionContext test)
            throws Throwable {
        try {
            first.proceed();
        } catch (Exception | AssertionError failure) {
            String helper = setUpHelperOf(failure).orElseThrow(() -> failure);
            System.err.printf(
                    "Repeating %s %s, which failed in %s: %s%n",
                    call.getExecutable().getName(), test.getDisplayName(), helper, failure);
            Class<?> suite = test.getRequiredTestClass();
            invokeAll(findAnnotatedMethods(suite, AfterEach.class, BOTTOM_UP), test);
            invokeAll(findAnnotatedMethods(suite, BeforeEach.class, TOP_DOWN), test);
            ReflectionSupport.invokeMethod(
                    call.getExecutable(),
                    test.getRequiredTestInstance(),
                    call.getArguments().toArray());
        }
    }

    @Override
    public void interceptTestTemplateMethod(
            Invocation<Void> first, ReflectiveInvocationContext<Method> call, ExtensionContext test)
            throws Throwable {
        interceptTestMethod(first, call, test);
    }

    private static Optional<String> setUpHelperOf(Throwable failure) {
        return Stream.of(failure.getStackTrace())
                .map(frame -> frame.getClassName() + "." + frame.getMethodName())
                .filter(HELPERS::contains)
                .findFirst();
    }

    private static void invokeAll(List<Method> methods, ExtensionContext test) {
        methods.forEach(
                it -> test.getExecutableInvoker().invoke(it, test.getRequiredTestInstance()));
    }
}
