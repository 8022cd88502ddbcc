package dev.forebay.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.config.store.RedisConfig;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedisParametersTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            redis://default:pw@cache:6379?family=0                       | default | pw  | 0 | false
            redis://cache/1?family=4                                     | ''      | ''  | 1 | false
            rediss://cache/?family=6&db=2&                               | ''      | ''  | 2 | true
            redis://cache?database=3&timeout=10s&clientName=a            | ''      | ''  | 3 | false
            redis://cache?protocol=3&dial_timeout=3&pool_size=9          | ''      | ''  | 0 | false
            redis://cache?maxRetriesPerRequest=0&health_check_interval=2 | ''      | ''  | 0 | false
            redis://cache?username=app&password=a%40b                    | app     | a@b | 0 | false
            redis://app:pw@cache?password=pw                             | app     | pw  | 0 | false
            redis://cache?ssl=True                                       | ''      | ''  | 0 | true
            redis://cache?tls=true&ssl_cert_reqs=CERT_REQUIRED           | ''      | ''  | 0 | true
            redis://cache?ssl=false&ssl_cert_reqs=none                   | ''      | ''  | 0 | false
            rediss://cache?verifyPeer=FULL&skip_verify=false             | ''      | ''  | 0 | true
            """)
    void honoursOrIgnores(String url, String user, String password, int database, boolean tls) {
        Config config = Configs.of(file(url));
        RedisConfig redis = config.redis();

        assertThat(redis.user()).isEqualTo(user);
        assertThat(redis.password().value()).isEqualTo(password);
        assertThat(redis.database()).isEqualTo(database);
        assertThat(redis.tls() != null).isEqualTo(tls);
        assertThat(ConfigWarnings.of(config)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"ssl_cert_reqs=none", "skip_verify=true", "verifyPeer=CA", "ssl_check_hostname=False"})
    void warnsThatVerificationIsNeverSkipped(String parameter) {
        Config config = Configs.of(file("rediss://cache?password=hunter2&" + parameter));

        assertThat(ConfigWarnings.of(config)).singleElement().asString().contains("cache:6379", "tls.ca");
        assertThat(config.redis().toString()).doesNotContain("hunter2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            redis://cache?hunter2                    | unknown parameter
            redis://cache?password=a&hunter2=b       | unknown parameter
            redis://:other@cache?password=hunter2    | another in its parameters
            redis://cache?db=1&database=2            | contradict
            redis://cache?tls=hunter2                | true or false
            rediss://cache?ssl=false                 | by its scheme
            redis://cache?ssl_cert_reqs=required     | rediss://
            rediss://cache?ssl_ca_certs=/hunter2.pem | tls.ca
            redis://cache?keyPrefix=hunter2          | prefix or name
            """)
    void refusesWithoutQuoting(String url, String flaw) {
        assertThat(Configs.mistakesIn(file(url)))
                .singleElement()
                .asString()
                .contains("redis.url", flaw)
                .doesNotContain("hunter2");
    }

    private static String file(String url) {
        return "queues: { q: { type: stream } }\nredis: { url: '" + url + "' }";
    }
}
