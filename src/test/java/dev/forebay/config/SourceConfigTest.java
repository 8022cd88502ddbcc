package dev.forebay.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.config.sender.SuccessReply;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourceConfigTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            discord, secrets: abc                              | secrets[0]   | 64 hex digits
            sendgrid, secrets: abcd                            | secrets[0]   | public key
            standard-webhooks, secrets: [c2Vj, "whsec_*"]      | secrets[1]   | base64
            basic, secrets: password                           | secrets[0]   | user:password
            github, secrets: s, tolerance: 5m                  | tolerance    | not a known key
            github, secrets: s, verifyToken: t                 | verifyToken  | not a known key
            github, secrets: s, unbatch: true                  | unbatch      | not a known key
            none, dedup: { window: 1d }                        | dedup.id     | is required
            none, dedup: true                                  | dedup        | must be false, or a mapping
            none, eventType: ".a +"                            | eventType    | not a jq expression
            none, eventType: "lenght"                          | eventType    | lenght/0 is not defined
            none, eventTime: "$header"                         | eventTime    | $header is not defined
            none, reply: { status: 302 }                       | reply.status | from 200 to 299
            none, reply: { status: 204, body: ok }             | reply.body   | cannot go with
            hmac, secrets: s, signed: "{url}"                  | signed       | must contain {body}
            hmac, secrets: s, signed: "{time}{body}"           | signed       | has {time}
            hmac, secrets: s, signed: "{timestamp}{body}"      | signed       | needs `timestamp`
            hmac, secrets: s, timestamp: {}                    | timestamp    | either
            teams, secrets: s                   | provider  | may mean microsoft-teams
            Lemon_Squeezy, secrets: s           | provider  | may mean lemon-squeezy
            amazon-sns                          | topicArn  | is required
            amazon-sns, topicArn: a, secrets: s | secrets   | not a known key
            paypal, webhookId: [a, b]           | webhookId | single value
            adyen, secrets: nothex              | secrets[0] | hex digits
            paypal, webhookId: a, fetchVia: { url: "http://a" } | fetchVia.url | https://
            """)
    void aFaultySettingIsExplained(String provider, String path, String flaw) {
        assertThat(Configs.mistakesIn(yaml(provider)))
                .singleElement()
                .asString()
                .startsWith("sources.s." + path + " ")
                .contains(flaw);
    }

    @Test
    void aReplyIsLaidOverThePresets() {
        assertThat(replyOf("twilio, secrets: s, reply: { body: <Hi/> }"))
                .isEqualTo(new SuccessReply(200, "text/xml", "<Hi/>"));
        assertThat(replyOf("twilio, secrets: s, reply: { status: 204 }")).isEqualTo(SuccessReply.empty(204));
    }

    @Test
    void aSignedUrlThatIsGuessedGetsAWarning() {
        assertThat(ConfigWarnings.of(Configs.of(yaml("twilio, secrets: s"))))
                .anyMatch(warning -> warning.contains("server.publicUrl"));
    }

    private static SuccessReply replyOf(String provider) {
        return Configs.of(yaml(provider)).sources().get("s").reply();
    }

    private static String yaml(String provider) {
        return "queues: { q: {} }\nsources: { s: { routes: { queue: q }, provider: " + provider + " } }";
    }
}
