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

    public static Mac blank(String algorithm) {
        try {
            return Mac.getInstance(algorithm);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This Java runtime cannot compute " + algorithm, e);
        }
    }

    public static Mac keyed(Key key) {
        return keyed(blank(key.getAlgorithm()), key);
    }

    /** Starts the Mac afresh, under this key. */
    public static Mac keyed(Mac mac, Key key) {
        try {
            mac.init(key);
            return mac;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This Java runtime refuses a key for " + mac.getAlgorithm(), e);
        }
    }

    public static byte[] of(Algorithm algorithm, byte[] key, String text) {
        return keyed(new SecretKeySpec(key, algorithm.javaName())).doFinal(text.getBytes(UTF_8));
    }
}
