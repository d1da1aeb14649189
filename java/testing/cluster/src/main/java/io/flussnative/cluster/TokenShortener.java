package io.flussnative.cluster;

import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Edits an AssumeRole reply so that its token expires sooner than the quarter of an hour that
 * SeaweedFS allows. The token is signed anew, so the store itself holds readers to the new time.
 */
final class TokenShortener implements UnaryOperator<String> {
    private static final Pattern TOKEN =
            Pattern.compile("(?<=<SessionToken>)([\\w-]+)\\.([\\w-]+)\\.[\\w-]+");
    private static final String ALGORITHM = "HmacSHA256";

    private final byte[] signingKey;
    private final Duration lifetime;

    TokenShortener(byte[] signingKey, Duration lifetime) {
        this.signingKey = signingKey.clone();
        this.lifetime = lifetime;
    }

    /** The length stays the same, as the reply's header has announced it. */
    @Override
    public String apply(String reply) {
        Matcher token = TOKEN.matcher(reply);
        if (!token.find()) {
            return reply;
        }
        Instant expiry = Instant.now().plus(lifetime).truncatedTo(ChronoUnit.SECONDS);
        String claims =
                new String(Base64.getUrlDecoder().decode(token.group(2)), StandardCharsets.UTF_8)
                        .replaceFirst("\"exp\":\\d+", "\"exp\":" + expiry.getEpochSecond());
        String signed = token.group(1) + "." + encode(claims.getBytes(StandardCharsets.UTF_8));
        return token.replaceFirst(signed + "." + encode(signature(signed)))
                .replaceFirst("(?<=<Expiration>)[^<]+", expiry.toString());
    }

    private byte[] signature(String text) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(new SecretKeySpec(signingKey, ALGORITHM));
            return mac.doFinal(text.getBytes(StandardCharsets.UTF_8));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This JVM has no " + ALGORITHM, e);
        }
    }

    private static String encode(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
