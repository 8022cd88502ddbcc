package dev.forebay.config;

import dev.forebay.base.Sha256;
import dev.forebay.base.Texts;
import dev.forebay.base.Words;
import dev.forebay.config.sender.Encoding;
import dev.forebay.config.yaml.Secret;
import dev.forebay.config.yaml.Setting;
import java.nio.ByteBuffer;
import java.security.Key;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * A key for tenants' secrets.
 *
 * @param id is stored beside what the key has encrypted, and gives nothing of the key away
 */
public record SecretsKey(int id, Key key) {
    private static final int BYTES = 32;
    private static final String HOW = "`openssl rand -base64 32` makes one";

    /** The first encrypts, and any decrypts. A value may have several, as a file with one on each line does. */
    static List<SecretsKey> readAll(Setting at, boolean isNeeded) {
        if (isNeeded && at.items().isEmpty()) {
            at.reject("is required, to encrypt the secrets of tenants; " + HOW);
        }
        List<SecretsKey> keys = new ArrayList<>();
        for (Setting item : at.items()) {
            Setting place = at.isList() ? item : at;
            Secret given = place.optionalSecret();
            for (String text : Texts.words(given == null ? "" : given.value())) {
                byte[] bytes = Encoding.BASE64.decode(text.replace('-', '+').replace('_', '/'));
                if (bytes == null || bytes.length != BYTES) {
                    place.reject("must be 32 bytes in base64, but " + flawOf(text, bytes) + "; " + HOW);
                    break;
                }
                keys.add(of(bytes));
            }
        }
        return keys.stream().distinct().toList();
    }

    /** An id as operators see it. */
    public static String label(int id) {
        return HexFormat.of().toHexDigits(id);
    }

    @Override
    public String toString() {
        return "SecretsKey[" + label(id) + "]";
    }

    private static SecretsKey of(byte[] bytes) {
        return new SecretsKey(ByteBuffer.wrap(Sha256.digest().digest(bytes)).getInt(), new SecretKeySpec(bytes, "AES"));
    }

    private static String flawOf(String text, byte @Nullable [] bytes) {
        if (text.isEmpty()) {
            return "is empty";
        }
        if (text.matches("\\p{XDigit}{64}")) {
            return "is in hex";
        }
        return bytes == null ? "has other characters" : "has " + Words.count(bytes.length, "byte");
    }
}
