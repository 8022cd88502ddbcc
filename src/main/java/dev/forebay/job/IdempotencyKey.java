package dev.forebay.job;

import dev.forebay.base.Sha256;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.UUID;

/**
 * Makes a repeat of a job recognisable, also after the job is gone.
 *
 * @param digest of the caller's key and its scope. A second may follow it: see {@link #formerly}
 * @param until epoch milliseconds: a job with this key that arrives by then is a repeat, however late it is replayed
 */
public record IdempotencyKey(String digest, long until) {
    private static final int DIGEST_LENGTH = 22;

    /** Keys are stored, so the same parts must give the same key in every release. */
    public static IdempotencyKey of(long until, String... scopeAndKey) {
        int size = 0;
        for (String part : scopeAndKey) {
            size += Integer.BYTES + Character.BYTES * part.length();
        }
        // With the length, no two lists run together alike; as UTF-16, no two texts do.
        ByteBuffer encoded = ByteBuffer.allocate(size);
        for (String part : scopeAndKey) {
            encoded.putInt(part.length());
            for (int at = 0; at < part.length(); at++) {
                encoded.putChar(part.charAt(at));
            }
        }
        return new IdempotencyKey(
                Base64.getUrlEncoder()
                        .withoutPadding()
                        .encodeToString(Arrays.copyOf(Sha256.digest().digest(encoded.array()), 16)),
                until);
    }

    /**
     * The same key, for a job that also repeats whatever an earlier release has recorded under another. Redis looks for both,
     * and records only this one.
     */
    public IdempotencyKey formerly(IdempotencyKey former) {
        return new IdempotencyKey(digest + former.digest, until);
    }

    /** The digest that Redis records. */
    public String own() {
        return digest.length() == 2 * DIGEST_LENGTH ? digest.substring(0, DIGEST_LENGTH) : digest;
    }

    /** Empty if there is none. */
    public String former() {
        return digest.substring(own().length());
    }

    /** The id that every job with this key gets: a version 8 UUID. */
    String jobId() {
        ByteBuffer bits = ByteBuffer.wrap(Base64.getUrlDecoder().decode(own()));
        return new UUID((bits.getLong() & ~0xF000L) | 0x8000, (bits.getLong() >>> 2) | Long.MIN_VALUE).toString();
    }
}
