package dev.forebay.config;

import dev.forebay.config.yaml.Rate;
import dev.forebay.config.yaml.Setting;
import dev.forebay.config.yaml.Units;
import org.jspecify.annotations.Nullable;

/** How much one source may send. */
public record SourceLimits(int maxBodySize, @Nullable Rate rateLimit) {

    static SourceLimits read(Setting source, ServerConfig server) {
        long maxBodySize = source.get("maxBodySize").size(server.maxBodySize(), 256 * Units.MB);
        if (maxBodySize > server.maxBufferedBytes()) {
            source.get("maxBodySize")
                    .reject("must be at most server.maxBufferedBytes, "
                            + Units.describeBytes(server.maxBufferedBytes()));
        }
        return new SourceLimits((int) maxBodySize, Rate.read(source.get("rateLimit")));
    }
}
