package dev.forebay.body;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.util.Locale;
import org.apache.james.mime4j.stream.NameValuePair;
import org.apache.james.mime4j.stream.RawField;
import org.apache.james.mime4j.stream.RawFieldParser;
import org.jspecify.annotations.Nullable;

/**
 * A {@code Content-Type} header.
 *
 * @param mediaType in lower case and without parameters; empty if there is none
 */
public record ContentType(String header, String mediaType) {
    public static ContentType of(@Nullable String given) {
        String header = given == null ? "" : given;
        int parameters = header.indexOf(';');
        return new ContentType(
                header,
                (parameters < 0 ? header : header.substring(0, parameters))
                        .strip()
                        .toLowerCase(Locale.ROOT));
    }

    public boolean isForm() {
        return mediaType.equals(Form.MEDIA_TYPE);
    }

    boolean isJson() {
        return mediaType.endsWith("/json") || mediaType.endsWith("+json");
    }

    boolean isMultipart() {
        return mediaType.equals("multipart/form-data");
    }

    /** Null if it names one that is unknown. */
    @Nullable
    Charset charset() {
        try {
            return charsetOr(UTF_8);
        } catch (IllegalArgumentException unknown) {
            return null;
        }
    }

    /** Throws an {@link IllegalArgumentException} if it names one that is unknown. */
    Charset charsetOr(Charset fallback) {
        String name = parameter(header, "charset");
        return name == null ? fallback : Charset.forName(name);
    }

    /** Of any header in the form {@code value; name="text"}. */
    static @Nullable String parameter(String header, String name) {
        return RawFieldParser.DEFAULT.parseRawBody(new RawField("", header)).getParams().stream()
                .filter(parameter -> parameter.getName().equalsIgnoreCase(name))
                .findFirst()
                .map(NameValuePair::getValue)
                .orElse(null);
    }
}
