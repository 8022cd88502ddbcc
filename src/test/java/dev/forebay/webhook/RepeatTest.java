package dev.forebay.webhook;

import static dev.forebay.webhook.Sources.delivery;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.job.Job;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Events that share an id and yet differ are no repeats. */
class RepeatTest {
    private static final String WHATSAPP = "{\"entry\":[{\"changes\":[{\"value\":%s}]}]}";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            github          | {"installation":{"id":#}}
            telegram        | {"update_id":7,"message":{"chat":{"id":#}}}
            slack           | {"event_id":"Ev1","api_app_id":"A#"}
            microsoft-graph | {"value":[{"id":"1","subscriptionId":"s","resource":"messages/#"}]}
            meta            | {"statuses":[{"id":"m","status":"read","recipient_id":"g","recipient_participant_user_id":"#"}]}
            meta            | {"messages":[{"id":"m","type":"#"}]}
            meta            | {"metadata":{"phone_number_id":"#"},"messages":[{"id":"m"}]}
            messenger       | {"entry":[{"messaging":[{"message":{"mid":"m","is_deleted":#}}]}]}
            messenger       | {"entry":[{"id":"#","messaging":[{"read":{"watermark":1}}]}]}
            hubspot         | [{"eventId":1,"objectId":#}]
            trello          | {"action":{"id":"a"},"model":{"id":"#"}}
            quickbooks      | {"eventNotifications":[{"realmId":"#","dataChangeEvent":{"entities":[{"id":"1"}]}}]}
            cloudevents     | {"id":"1","source":"#"}
            """)
    void eachHasItsOwnKeyWhichItsRepeatShares(String provider, String template) {
        String body = provider.equals("meta") ? WHATSAPP.formatted(template) : template;

        List<String> ids = Stream.of("1", "1", "2")
                .map(value -> delivery(
                        body.replace("#", value), "X-GitHub-Delivery: d", "Content-Type: application/cloudevents+json"))
                .map(delivery -> Sources.jobs("provider: " + provider + ", secrets: s", delivery)
                        .get(0)
                        .id())
                .toList();

        assertThat(ids.get(0)).isEqualTo(ids.get(1)).isNotEqualTo(ids.get(2));
    }

    @ParameterizedTest
    @ValueSource(strings = {"page", "instagram"})
    void eachOfMessengersEventsHasItsIdTypeAndTime(String object) {
        String first =
                "{\"sender\":{\"id\":\"1\"},\"recipient\":{\"id\":\"2\"},\"timestamp\":1700000000123,\"message\":{\"mid\":\"m1\"}}";
        String second = "{\"sender\":{\"id\":\"1\"},\"recipient\":{\"id\":\"2\"},\"reaction\":{\"mid\":\"m1\"}}";
        String around = "{\"object\":\"" + object + "\",\"entry\":[{\"id\":\"2\",\"time\":%d,\"messaging\":[%s]}]}";

        List<Job> jobs =
                Sources.jobs("provider: meta, secrets: s", delivery(around.formatted(1, first + "," + second)));
        List<Job> regrouped = Sources.jobs("provider: meta, secrets: s", delivery(around.formatted(2, second)));

        assertThat(jobs).extracting(Job::name).containsExactly("message", "reaction");
        assertThat(jobs.get(0).data())
                .asString(UTF_8)
                .contains("\"id\":\"m1\"", "\"body\":" + around.formatted(1, first));
        assertThat(jobs.get(0).eventAt()).isEqualTo(1_700_000_000_123L);
        assertThat(regrouped.get(0).id())
                .isEqualTo(jobs.get(1).id())
                .isNotEqualTo(jobs.get(0).id());
    }
}
