package dev.forebay.config;

import dev.forebay.config.yaml.Setting;
import java.time.Duration;

/** The record of who changed what. */
public record AuditConfig(Duration keep) {
    static AuditConfig read(Setting at) {
        return new AuditConfig(
                at.get("keep").duration(Duration.ofDays(90), Duration.ofSeconds(1), Duration.ofDays(3650)));
    }
}
