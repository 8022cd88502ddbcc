package dev.forebay.app;

import dev.forebay.base.Texts;
import dev.forebay.config.ClientConfig;
import dev.forebay.config.Config;
import dev.forebay.config.store.Address;
import dev.forebay.config.yaml.Secret;
import dev.forebay.queue.Queue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The commands that a newcomer can try on a gateway that has just started. There are some only while a client uses the
 * token file that {@code init} wrote, so no other configuration gets them, and they show no token.
 */
final class FirstRequest {
    private static final String ADVICE = """

            Add a job, from another terminal in this folder:
              curl -w '\\n' %s -H "Authorization: Bearer $(cat %s)" -d '{"name":"hello","data":{"to":"world"}}'
            Then see it in its queue:
              %s
            """;

    private FirstRequest() {}

    static Optional<String> advice(Path file, Config config, int port) {
        if (config.server().tls() != null) {
            // The name that its certificate is for is unknown here.
            return Optional.empty();
        }
        Path tokenFile = new StarterFiles(file).token();
        return tokenIn(tokenFile)
                .flatMap(token -> queueOpenTo(token, config))
                .map(queue -> ADVICE.formatted(
                        Shell.word(urlOf(queue, config.server().host(), port)),
                        Shell.file(tokenFile),
                        Shell.forebay("tail " + Shell.word(queue), file)));
    }

    private static Optional<Secret> tokenIn(Path file) {
        try {
            return Files.isRegularFile(file)
                    ? Optional.of(new Secret(Files.readString(file).stripTrailing()))
                    : Optional.empty();
        } catch (IOException unreadable) {
            return Optional.empty();
        }
    }

    private static Optional<String> queueOpenTo(Secret token, Config config) {
        return config.clients().stream()
                .filter(client -> client.tokens().contains(token))
                .flatMap(client -> config.queues().named().stream()
                        .map(Queue::name)
                        .filter(queue -> client.may(ClientConfig.Right.PRODUCE, queue)))
                .findFirst();
    }

    private static String urlOf(String queue, String host, int port) {
        Address address = new Address(List.of("0.0.0.0", "::").contains(host) ? "127.0.0.1" : host, port);
        return "http://" + address + "/v1/queues/" + Texts.percentEncoded(queue) + "/jobs";
    }
}
