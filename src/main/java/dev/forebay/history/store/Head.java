package dev.forebay.history.store;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a replay needs of an event beside its body. It is stored as JSON, under these names.
 *
 * @param method null for {@code POST}
 * @param query still percent-encoded
 * @param sent the body before it was decompressed, where that is needed
 * @param refused null if its jobs went to the stores
 * @param published null for a webhook
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
@JsonIgnoreProperties(ignoreUnknown = true)
@SuppressWarnings("ArrayRecordComponent") // It is only passed on.
public record Head(
        @Nullable String method,
        String path,
        @Nullable String query,
        Map<String, String> headers,
        byte @Nullable [] sent,
        boolean redacted,
        @Nullable Refused refused,
        @Nullable Published published) {
    /**
     * What is known of a request that was turned away.
     *
     * @param digests of the credentials that the request offered
     * @param verified whether it had passed its source's check
     */
    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Refused(String detail, List<String> digests, boolean verified) {}

    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Published(String client, @Nullable String requestKey, String options) {}
}
