package dev.forebay.webhook.request;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.config.sender.Algorithm;
import java.security.GeneralSecurityException;
import java.security.Key;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The JDK's HMAC, without its checked exceptions. */
public final class Hmacs {
    private Hmacs() {}

    public static Mac keyed(Key key) {
        try {
            Mac mac = Mac.getInstance(key.getAlgorithm());
            mac.init(key);
            return mac;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This Java runtime cannot compute " + key.getAlgorithm(), e);
        }
    }

    public static byte[] of(Algorithm algorithm, byte[] key, String text) {
        return keyed(new SecretKeySpec(key, algorithm.javaName())).doFinal(text.getBytes(UTF_8));
    }
}
