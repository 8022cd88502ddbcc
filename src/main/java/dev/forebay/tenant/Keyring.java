package dev.forebay.tenant;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.config.SecretsKey;
import dev.forebay.config.SourceConfig;
import dev.forebay.config.yaml.Secret;
import dev.forebay.tenant.store.Sealed;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import org.jspecify.annotations.Nullable;

/**
 * Encrypts and decrypts tenants' secrets with AES-256-GCM. The tag also covers the source and the tenant, so secrets that
 * are copied to another row do not decrypt. Safe on any thread.
 */
public record Keyring(List<SecretsKey> keys) {
    private static final byte FORMAT = 1;
    private static final int NONCE_AT = 1 + Integer.BYTES;
    private static final int NONCE_BYTES = 12;
    private static final int TEXT_AT = NONCE_AT + NONCE_BYTES;
    private static final int TAG_BYTES = 16;

    /** No name or secret has this character. */
    private static final String BETWEEN = "\0";

    private static final SecureRandom NONCES = new SecureRandom();

    /** Making a cipher costs more than decrypting a secret with it. */
    private static final ThreadLocal<Cipher> CIPHER = ThreadLocal.withInitial(() -> {
        try {
            return Cipher.getInstance("AES/GCM/NoPadding");
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This Java runtime has no AES-GCM", e);
        }
    });

    /** Gives 0 for bytes that are too few to name a key. */
    public static int keyIdOf(byte[] secrets) {
        return secrets.length < NONCE_AT ? 0 : ByteBuffer.wrap(secrets).getInt(1);
    }

    static Sealed seal(SecretsKey key, String source, String name, List<Secret> secrets) {
        byte[] text = secrets.stream()
                .map(Secret::value)
                .collect(Collectors.joining(BETWEEN))
                .getBytes(UTF_8);
        byte[] nonce = new byte[NONCE_BYTES];
        NONCES.nextBytes(nonce);
        byte[] bytes = ByteBuffer.allocate(TEXT_AT + text.length + TAG_BYTES)
                .put(FORMAT)
                .putInt(key.id())
                .put(nonce)
                .array();
        Sealed tenant = new Sealed(source, name, bytes);
        try {
            cipher(Cipher.ENCRYPT_MODE, key, tenant).doFinal(text, 0, text.length, bytes, TEXT_AT);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This Java runtime cannot encrypt with AES-256", e);
        }
        return tenant;
    }

    /** Gives the source with those of the tenant's secrets that its provider can use. Throws {@link UnusableSecrets}. */
    public SourceConfig open(SourceConfig source, Sealed tenant) {
        List<Secret> secrets = secretsOf(tenant);
        Map<Integer, String> flaws = new HashMap<>(0);
        SourceConfig own = source.forTenant(tenant.name(), secrets, flaws::put);
        if (flaws.size() == secrets.size()) {
            throw new UnusableSecrets("its secrets are not for this source's provider: each " + flaws.get(0));
        }
        return own;
    }

    /** Throws {@link UnusableSecrets}. */
    List<Secret> secretsOf(Sealed tenant) {
        byte[] bytes = tenant.secrets();
        if (bytes.length < TEXT_AT + TAG_BYTES || bytes[0] != FORMAT) {
            throw damaged();
        }
        int id = keyIdOf(bytes);
        SecretsKey key = find(id);
        if (key == null) {
            throw new UnusableSecrets(
                    "its secrets are under the key " + SecretsKey.label(id) + ", which secretsKey lacks");
        }
        try {
            byte[] text = cipher(Cipher.DECRYPT_MODE, key, tenant).doFinal(bytes, TEXT_AT, bytes.length - TEXT_AT);
            List<Secret> secrets = new ArrayList<>(1);
            for (String secret : new String(text, UTF_8).split(BETWEEN, -1)) {
                secrets.add(new Secret(secret));
            }
            return secrets;
        } catch (GeneralSecurityException forged) {
            throw damaged();
        }
    }

    @Nullable
    SecretsKey find(int id) {
        for (SecretsKey key : keys) {
            if (key.id() == id) {
                return key;
            }
        }
        return null;
    }

    List<Integer> ids() {
        return keys.stream().map(SecretsKey::id).toList();
    }

    private static Cipher cipher(int mode, SecretsKey key, Sealed tenant) throws GeneralSecurityException {
        Cipher cipher = CIPHER.get();
        cipher.init(
                mode, key.key(), new GCMParameterSpec(TAG_BYTES * Byte.SIZE, tenant.secrets(), NONCE_AT, NONCE_BYTES));
        cipher.updateAAD((tenant.source() + BETWEEN + tenant.name()).getBytes(UTF_8));
        return cipher;
    }

    private static UnusableSecrets damaged() {
        return new UnusableSecrets("its stored secrets are damaged, or were encrypted for another tenant");
    }
}
