package dev.forebay.config.store;

import dev.forebay.config.yaml.Secret;
import dev.forebay.config.yaml.Setting;

/** The name under which Sentinels know a primary, and the login to the Sentinels themselves, which may be empty. */
public record SentinelConfig(String master, String user, Secret password) {
    static SentinelConfig read(Setting at) {
        if (at.get("user").isPresent()) {
            at.get("password").require();
        }
        Secret password = at.get("password").optionalSecret();
        if (password == null && at.get("password").isPresent()) {
            at.get("password").reject("must not be empty");
        }
        String master = at.get("master").requiredText();
        return new SentinelConfig(master, at.get("user").text(""), password == null ? new Secret("") : password);
    }
}
