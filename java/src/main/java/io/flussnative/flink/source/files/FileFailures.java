package io.flussnative.flink.source.files;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.flussnative.flink.jni.FileRequest.Failure;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;

/** Sorts the failures of Java's file systems by what to do next, and words them without secrets. */
@Internal
public final class FileFailures {
    private static final int DEEPEST_CAUSE = 8;
    private static final int LONGEST_MESSAGE = 400;
    private static final Pattern SECRET_OPTION =
            Pattern.compile("(?i).*(key|secret|token|password|credential|sas)(?!.*provider).*");

    /** A signed URL carries its signature there. */
    private static final Pattern QUERY_OF_URL = Pattern.compile("(://[^\\s?]+)\\?\\S+");

    /** By the simple names of exceptions, since each file system has classes of its own. */
    private static final Map<String, Failure> KINDS =
            Map.of(
                    "FileNotFoundException", Failure.MISSING,
                    "NoSuchFileException", Failure.MISSING,
                    "NotFoundException", Failure.MISSING,
                    "AccessDeniedException", Failure.DENIED,
                    "AccessControlException", Failure.DENIED,
                    "UnsupportedFileSystemSchemeException", Failure.UNSUPPORTED,
                    "UnsupportedSchemeException", Failure.UNSUPPORTED,
                    "ClassNotFoundException", Failure.UNSUPPORTED,
                    "LinkageError", Failure.UNSUPPORTED,
                    "Fallback", Failure.UNSUPPORTED);

    private final List<String> secrets;

    /** The {@code options} are those of the client and of the lake's catalog. */
    public FileFailures(List<Map<String, String>> options) {
        secrets =
                options.stream()
                        .flatMap(it -> it.entrySet().stream())
                        .filter(it -> SECRET_OPTION.matcher(it.getKey()).matches())
                        .map(it -> it.getValue().strip())
                        .filter(it -> !it.isEmpty())
                        .sorted(Comparator.comparing(String::length).reversed())
                        .collect(toList());
    }

    static Failure kindOf(Throwable failure) {
        return causesOf(failure)
                .flatMap(
                        it ->
                                Stream.<Class<?>>iterate(
                                        it.getClass(), Objects::nonNull, Class::getSuperclass))
                .map(it -> KINDS.get(it.getSimpleName()))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(Failure.PASSING);
    }

    String describe(Throwable failure) {
        return causesOf(failure)
                .map(it -> censored(it.toString()))
                .collect(joining(", caused by "));
    }

    private String censored(String text) {
        for (String secret : secrets) {
            text = text.replace(secret, "***");
        }
        text = QUERY_OF_URL.matcher(text).replaceAll("$1?***");
        return text.substring(0, Math.min(LONGEST_MESSAGE, text.length()));
    }

    private static Stream<Throwable> causesOf(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(DEEPEST_CAUSE);
    }
}
