package dev.forebay.config.sender;

import dev.forebay.config.yaml.Secret;
import dev.forebay.config.yaml.Setting;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.Signature;
import java.security.spec.X509EncodedKeySpec;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import javax.crypto.spec.SecretKeySpec;

/**
 * How a sender's console shows a key.
 *
 * @param prefixes what may stand before the encoded bytes; the first is the usual one
 * @param encodings each that fits a secret gives a key
 */
public record KeyFormat(List<String> prefixes, List<Encoding> encodings) {
    static final KeyFormat TEXT = new KeyFormat(List.of(), List.of(Encoding.TEXT));

    /** What X.509 puts before the 32 bytes of an Ed25519 key. */
    private static final byte[] ED25519_HEAD = HexFormat.of().parseHex("302a300506032b6570032100");

    private static final int ED25519_LENGTH = 32;
    private static final Pattern LAYOUT = Pattern.compile("-----[A-Z ]+-----|\\s");

    /** Takes an encoding alone, or a mapping. */
    static KeyFormat read(Setting at, Algorithm algorithm) {
        Encoding usual = algorithm.isHmac() ? Encoding.TEXT : Encoding.BASE64;
        List<Encoding> encodings = (at.isMapping() ? at.get("encoding") : at)
                .items().stream()
                        .map(item -> item.choice(Encoding.class, usual))
                        .toList();
        return new KeyFormat(
                at.isMapping()
                        ? at.get("prefix").items().stream()
                                .map(Setting::requiredText)
                                .toList()
                        : List.of(),
                encodings.isEmpty() ? List.of(usual) : encodings);
    }

    /** Empty if the secret has none of the prefixes. */
    String prefixOf(Secret secret) {
        return prefixes.stream().filter(secret.value()::startsWith).findFirst().orElse("");
    }

    /** Throws an {@link IllegalArgumentException} that says what it takes. */
    List<Key> keysOf(Secret secret, Algorithm algorithm) {

        List<Key> keys = new ArrayList<>();
        for (Encoding encoding : encodings) {
            byte[] bytes = encoding.decode(encoding == Encoding.TEXT ? secret.value() : encodedIn(secret));
            if (bytes != null && bytes.length > 0) {
                keys.add(
                        algorithm.isHmac()
                                ? new SecretKeySpec(bytes, algorithm.javaName())
                                : publicKey(bytes, algorithm));
            }
        }
        if (keys.isEmpty()) {
            throw new IllegalArgumentException(flaw(algorithm));
        }
        return keys;
    }

    private String encodedIn(Secret secret) {
        return LAYOUT.matcher(secret.value().substring(prefixOf(secret).length()))
                .replaceAll("");
    }

    private Key publicKey(byte[] bytes, Algorithm algorithm) {
        byte[] encoded = algorithm == Algorithm.ED25519 && bytes.length == ED25519_LENGTH
                ? ByteBuffer.allocate(ED25519_HEAD.length + bytes.length)
                        .put(ED25519_HEAD)
                        .put(bytes)
                        .array()
                : bytes;
        try {
            PublicKey key = KeyFactory.getInstance(algorithm.keyType()).generatePublic(new X509EncodedKeySpec(encoded));
            // Only this finds out whether an Ed25519 key lies on the curve.
            Signature.getInstance(algorithm.javaName()).initVerify(key);
            return key;
        } catch (GeneralSecurityException e) {
            throw new IllegalArgumentException(flaw(algorithm), e);
        }
    }

    private String flaw(Algorithm algorithm) {
        boolean isHex = encodings.get(0) == Encoding.HEX;
        String form = algorithm.isHmac()
                ? (isHex ? "hex digits" : "base64")
                : !isHex ? "base64 or PEM" : algorithm == Algorithm.ED25519 ? "64 hex digits" : "hex digits";
        return "must be " + (algorithm.isHmac() ? "the key as the sender shows it: " : "the sender's public key: ")
                + (prefixes.isEmpty() ? "" : prefixes.get(0) + " and then ") + form;
    }
}
