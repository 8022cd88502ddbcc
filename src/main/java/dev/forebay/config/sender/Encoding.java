package dev.forebay.config.sender;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.base.Labelled;
import java.util.Base64;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** How a signature or a key is written down. */
public enum Encoding implements Labelled {
    HEX,
    BASE64,
    /** For keys only. */
    TEXT;

    public String encode(byte[] bytes) {
        return this == HEX
                ? HexFormat.of().formatHex(bytes)
                : Base64.getEncoder().encodeToString(bytes);
    }

    /** Null for text in another encoding. */
    public byte @Nullable [] decode(String text) {
        try {
            return switch (this) {
                case HEX -> HexFormat.of().parseHex(text);
                case BASE64 -> Base64.getDecoder().decode(text);
                case TEXT -> text.getBytes(UTF_8);
            };
        } catch (IllegalArgumentException otherEncoding) {
            return null;
        }
    }
}
