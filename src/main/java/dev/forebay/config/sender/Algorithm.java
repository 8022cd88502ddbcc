package dev.forebay.config.sender;

import static java.util.Objects.requireNonNull;

import dev.forebay.base.Labelled;
import org.jspecify.annotations.Nullable;

/** How a signature is computed. */
public enum Algorithm implements Labelled {
    SHA1("HmacSHA1", null),
    SHA256("HmacSHA256", null),
    SHA512("HmacSHA512", null),
    ECDSA("SHA256withECDSA", "EC"),
    ED25519("Ed25519", "Ed25519"),
    RSA_SHA1("SHA1withRSA", "RSA"),
    RSA_SHA256("SHA256withRSA", "RSA");

    private final String javaName;
    private final @Nullable String keyType;

    Algorithm(String javaName, @Nullable String keyType) {
        this.javaName = javaName;
        this.keyType = keyType;
    }

    @Override
    public String label() {
        return Labelled.super.label().replace('_', '-');
    }

    public String javaName() {
        return javaName;
    }

    public boolean isHmac() {
        return keyType == null;
    }

    /** Not for an HMAC. */
    public String keyType() {
        return requireNonNull(keyType);
    }
}
