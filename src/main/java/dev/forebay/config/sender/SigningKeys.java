package dev.forebay.config.sender;

import dev.forebay.config.sender.SignatureScheme.Algorithm;
import dev.forebay.config.sender.SignatureScheme.Encoding;
import dev.forebay.config.yaml.Secret;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.Signature;
import java.security.spec.X509EncodedKeySpec;
import java.util.HexFormat;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** Reads keys as senders' consoles show them. Each throws an {@link IllegalArgumentException} that says what it takes. */
final class SigningKeys {
    static final String SHARED_PREFIX = "whsec_";
    static final String PUBLIC_PREFIX = "whpk_";

    /** What X.509 puts before the 32 bytes of an Ed25519 key. */
    private static final byte[] ED25519_HEAD = HexFormat.of().parseHex("302a300506032b6570032100");

    private static final int ED25519_LENGTH = 32;

    private SigningKeys() {}

    static Key of(Secret secret, Algorithm algorithm) {
        return switch (algorithm) {
            case SHA1, SHA256, SHA512 -> shared(secret.bytes(), algorithm, "must not be empty");
            case ECDSA ->
                publicKey(
                        "EC",
                        Encoding.BASE64.decode(secret.value().replaceAll("-----[A-Z ]+-----|\\s", "")),
                        "must be the sender's public key, in base64 or PEM");
            case ED25519 ->
                ed25519(Encoding.HEX.decode(secret.value()), "must be the sender's public key: 64 hex digits");
        };
    }

    static Key ofStandardWebhooks(Secret secret) {
        byte[] bytes = Encoding.BASE64.decode(secret.value().replaceFirst("^wh(sec|pk)_", ""));
        return secret.value().startsWith(PUBLIC_PREFIX)
                ? ed25519(bytes, "must be whpk_ and then an Ed25519 public key in base64")
                : shared(bytes, Algorithm.SHA256, "must be whsec_ and then base64");
    }

    private static Key shared(byte @Nullable [] bytes, Algorithm algorithm, String flaw) {
        if (bytes == null || bytes.length == 0) {
            throw new IllegalArgumentException(flaw);
        }
        return new SecretKeySpec(bytes, algorithm.javaName());
    }

    private static Key ed25519(byte @Nullable [] bytes, String flaw) {
        if (bytes == null || bytes.length != ED25519_LENGTH) {
            throw new IllegalArgumentException(flaw);
        }
        byte[] encoded = ByteBuffer.allocate(ED25519_HEAD.length + bytes.length)
                .put(ED25519_HEAD)
                .put(bytes)
                .array();
        return publicKey("Ed25519", encoded, flaw);
    }

    private static Key publicKey(String type, byte @Nullable [] encoded, String flaw) {
        if (encoded == null) {
            throw new IllegalArgumentException(flaw);
        }
        try {
            PublicKey key = KeyFactory.getInstance(type).generatePublic(new X509EncodedKeySpec(encoded));
            // Only this finds out whether an Ed25519 key lies on the curve.
            Signature.getInstance((type.equals("EC") ? Algorithm.ECDSA : Algorithm.ED25519).javaName())
                    .initVerify(key);
            return key;
        } catch (GeneralSecurityException e) {
            throw new IllegalArgumentException(flaw, e);
        }
    }
}
