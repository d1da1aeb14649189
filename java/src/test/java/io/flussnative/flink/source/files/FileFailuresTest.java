package io.flussnative.flink.source.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.flussnative.flink.jni.FileRequest.Failure;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FileFailuresTest {
    @Test
    void theKindIsFoundInAnyCauseOrSuperclass() {
        Map.of(
                        new UncheckedIOException(new FileNotFoundException()), Failure.MISSING,
                        new IOException(new AccessDeniedException("a") {}), Failure.DENIED,
                        new NoClassDefFoundError(), Failure.UNSUPPORTED,
                        new IOException("reset"), Failure.PASSING)
                .forEach(
                        (failure, kind) ->
                                assertThat(FileFailures.kindOf(failure)).isEqualTo(kind));
    }

    @Test
    void aMessageHasNoSecretOptionAndNoSignature() {
        FileFailures failures =
                new FileFailures(
                        List.of(
                                Map.of("s3.secret-key", "hush-1", "s3.endpoint", "store"),
                                Map.of("fs.azure.account.key.a", " hush-12 ", "token", "")));
        Exception cause = new IOException("GET https://store/file?sig=hush-3 with hush-12");

        assertThat(failures.describe(new IOException("hush-1 is refused", cause)))
                .isEqualTo(
                        "java.io.IOException: *** is refused, caused by java.io.IOException: GET https://store/file?*** with ***");
    }
}
