package dev.forebay.config.yaml;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.base.Texts;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/** A credential, which never prints. */
public record Secret(String value) {
    private static final String BEARER = "Bearer ";

    public byte[] bytes() {
        return value.getBytes(UTF_8);
    }

    /** Takes a time that depends on the length of the offered text alone. */
    public boolean matches(String offered) {
        return MessageDigest.isEqual(offered.getBytes(UTF_8), bytes());
    }

    /** Whether an {@code Authorization} header carries this secret as its bearer token. */
    public boolean isBearerIn(@Nullable String authorization) {
        return authorization != null
                && authorization.regionMatches(true, 0, BEARER, 0, BEARER.length())
                && matches(
                        Texts.fromWire(authorization.substring(BEARER.length())).strip());
    }

    @Override
    public String toString() {
        return "<secret>";
    }
}
