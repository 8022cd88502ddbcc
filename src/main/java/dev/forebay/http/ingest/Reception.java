package dev.forebay.http.ingest;

import static java.util.Objects.requireNonNull;

import dev.forebay.config.SourceConfig;
import dev.forebay.config.sender.Scheme;
import dev.forebay.http.api.Problem;
import dev.forebay.routing.Evaluator;
import dev.forebay.webhook.HandshakeAnswer;
import dev.forebay.webhook.HandshakeRefused;
import dev.forebay.webhook.ReceivedRequest;
import dev.forebay.webhook.Source;
import dev.forebay.webhook.request.Delivery;
import dev.forebay.webhook.verify.Verification;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes one source's requests from their bytes to their jobs. A refusal is thrown as a {@link Problem}, or fails the future. */
record Reception(Source source, IngestReport report, Consumer<SourceConfig> rateLimit, Evaluator evaluator) {
    Reception forTenant(SourceConfig tenant) {
        return new Reception(source.forTenant(tenant), report, rateLimit, evaluator);
    }

    Future<ReceivedRequest> receive(Delivery delivery) {
        ReceivedRequest handshake = unlessRefused(delivery, () -> source.answerUnsignedHandshake(delivery));
        if (handshake != null) {
            return followUp(handshake);
        }
        Verification verdict = source.verify(delivery);
        if (verdict != Verification.KEY_UNAVAILABLE) {
            return admit(delivery, verdict);
        }
        Context context = Vertx.currentContext();
        return Future.fromCompletionStage(source.fetcher().settled(), context)
                .compose(fetched -> context.executeBlocking(() -> admit(delivery, source.verify(delivery)), false))
                .compose(admitted -> admitted);
    }

    private Future<ReceivedRequest> admit(Delivery delivery, Verification verdict) {
        if (verdict == Verification.KEY_UNAVAILABLE) {
            // Several senders take a 4xx for a delivery.
            throw new Problem(Problem.Code.FETCH_FAILED, verdict.explanation());
        } else if (verdict != Verification.VERIFIED) {
            throw refusal(delivery, verdict);
        }
        // Only a verified request counts, so that strangers cannot use up a sender's rate limit.
        rateLimit.accept(source.config());
        Supplier<ReceivedRequest> routing =
                () -> requireNonNull(unlessRefused(delivery, () -> source.receive(delivery)));
        return source.hasExpressions()
                ? evaluator
                        .run(Objects.requireNonNullElse(source.config().tenant(), ""), routing)
                        .compose(this::followUp)
                : followUp(routing.get());
    }

    private Future<ReceivedRequest> followUp(ReceivedRequest received) {
        HandshakeAnswer handshake = received.handshake();
        if (handshake != null && handshake.shown() != null) {
            report.handedOver(handshake.shown());
        }
        if (handshake == null || handshake.visit() == null) {
            return Future.succeededFuture(received);
        }
        return Future.fromCompletionStage(source.fetcher().visit(handshake.visit()), Vertx.currentContext())
                .compose(isConfirmed -> isConfirmed
                        ? Future.succeededFuture(received)
                        : Future.failedFuture(new Problem(
                                Problem.Code.FETCH_FAILED,
                                "The URL that confirms the handshake could not be fetched")));
    }

    private @Nullable ReceivedRequest unlessRefused(Delivery delivery, Supplier<@Nullable ReceivedRequest> step) {
        try {
            return step.get();
        } catch (HandshakeRefused refused) {
            String reason = String.valueOf(refused.getMessage());
            report.refused("handshake", reason, () -> source.loggableUrl(delivery));
            throw new Problem(Problem.Code.FORBIDDEN, reason);
        }
    }

    private Problem refusal(Delivery delivery, Verification verdict) {
        report.refused(verdict.label(), verdict.explanation(), () -> source.loggableUrl(delivery));
        Problem problem = new Problem(Problem.Code.INVALID_SIGNATURE, verdict.explanation()).failing(verdict.label());
        // Some clients send their password only once they are asked for it.
        if (source.config().schemes().anyMatch(Scheme.Basic.class::isInstance)) {
            problem.challenge("Basic realm=\"forebay\"");
        }
        return source.config().provider().emptyRefusals() ? problem.withoutBody() : problem;
    }
}
