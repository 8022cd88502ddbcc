package dev.forebay.push;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.base.Json;
import dev.forebay.config.yaml.Secret;
import dev.forebay.queue.PushConfig;
import dev.forebay.queue.Queue;
import dev.forebay.webhook.request.Hmacs;
import dev.forebay.worker.LeasedJob;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.UUID;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * A request that brings a job to an endpoint.
 *
 * @param headers with a character for each byte
 */
@SuppressWarnings("ArrayRecordComponent") // It is only passed on.
public record Outgoing(String method, String url, Map<String, String> headers, byte[] body) {
    /** The job as a push has it, signed as Standard Webhooks by each signer. */
    public static Outgoing ofPush(String url, Queue queue, LeasedJob job, List<Mac> signers) {
        byte[] body = Json.bytes(job.toJson());
        // A job's own id may be used again, or in another queue, and a receiver may drop an id that it has seen.
        String id = "msg_"
                + UUID.nameUUIDFromBytes((queue.redisKey() + ":" + job.timestamp() + ":" + job.id()).getBytes(UTF_8));
        String timestamp = Long.toString(System.currentTimeMillis() / 1000);
        StringJoiner signatures = new StringJoiner(" ");
        for (Mac signer : signers) {
            signer.update((id + "." + timestamp + ".").getBytes(UTF_8));
            signatures.add("v1," + Base64.getEncoder().encodeToString(signer.doFinal(body)));
        }
        Map<String, String> headers = new LinkedHashMap<>();
        if (!signers.isEmpty()) {
            headers.put("webhook-signature", signatures.toString());
        }
        headers.put("webhook-id", id);
        headers.put("webhook-timestamp", timestamp);
        headers.put("user-agent", "Forebay");
        headers.put("content-type", "application/json");
        return new Outgoing("POST", url, headers, body);
    }

    public boolean isUnsignedPush() {
        return "Forebay".equals(headers.get("user-agent")) && !headers.containsKey("webhook-signature");
    }

    /** Each is for one thread. */
    public static List<Mac> signersOf(List<Secret> secrets) {
        return secrets.stream()
                .map(PushConfig::keyOf)
                .filter(key -> key.length > 0)
                .map(key -> Hmacs.keyed(new SecretKeySpec(key, "HmacSHA256")))
                .toList();
    }
}
