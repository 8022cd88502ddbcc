package dev.forebay.config.sender;

import dev.forebay.config.yaml.Secret;
import dev.forebay.config.yaml.Setting;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What is known of a sender, before a source's settings override it. */
public final class Preset {
    public final Function<Setting, List<AuthMethod>> authMethods;
    Field type = Field.NONE;
    Field time = Field.NONE;
    Field id = Field.NONE;
    List<Field> idScope = List.of();
    Duration window = Duration.ofDays(3);
    public SuccessReply reply = SuccessReply.empty(200);
    boolean batches;
    /** Where the body has a credential, which history must not keep. */
    public List<String> secretFields = List.of();

    /** Takes the function that reads a source's methods of authentication. A request must pass one of them. */
    Preset(Function<Setting, List<AuthMethod>> authMethods) {
        this.authMethods = authMethods;
    }

    static Preset signed(SignatureScheme scheme, @Nullable Duration tolerance) {
        return new Preset(source -> AuthMethods.signed(source, scheme, tolerance));
    }

    static Preset secret(Function<List<Secret>, AuthMethod> auth) {
        return new Preset(source -> List.of(auth.apply(AuthMethods.secrets(source))));
    }

    Preset type(Field field) {
        type = field;
        return this;
    }

    Preset time(Field field) {
        time = field;
        return this;
    }

    /** The window must outlast the sender's retries. An id is unique only together with its scope. */
    Preset id(Field field, Duration dedupWindow, Field... scope) {
        id = field;
        window = dedupWindow;
        idScope = List.of(scope);
        return this;
    }

    Preset reply(SuccessReply success) {
        reply = success;
        return this;
    }

    Preset secretIn(String field) {
        secretFields = List.of(field);
        return this;
    }

    Preset batches() {
        batches = true;
        return this;
    }
}
