package dev.forebay.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.forebay.config.yaml.ConfigException;
import dev.forebay.config.yaml.Secret;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A credential is what was meant, or a message says what to type. None shows the secret. */
class MistypedSecretsTest {
    private static final String BASE =
            "disk: { path: d }\nqueues: { q: { defaults: { removeOnComplete: 1 }, wait: { replicas: 1 } } }\n";
    private static final Map<String, String> ENVIRONMENT = Map.of(
            "DOLLAR", "$BILLING_TOKEN",
            "HOST", "db",
            "TWO", "hunter2,hunter3",
            "QUOTED", "\"hunter2\"",
            "PASTED", "hunter2\u200B",
            "myToken", "hunter2");

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            clients: { c: { tokens: ["$MY_KEY"] } }                                            | clients.c.tokens[0]
            clients: { c: { tokens: $MY_KEY } }                                                | clients.c.tokens[0]
            clients: { c: { tokens: [a, "${UNSET:-$MY_KEY}"] } }                               | clients.c.tokens[1]
            admin: { token: $MY_KEY }                                                          | admin.token
            admin: { token: $(MY_KEY) }                                                        | admin.token
            admin: { token: "%MY_KEY%" }                                                       | admin.token
            admin: { token: "{{ MY_KEY }}" }                                                   | admin.token
            admin: { token: "{{ .Env.MY_KEY }}" }                                              | admin.token
            admin: { token: "$env:MY_KEY" }                                                    | admin.token
            sources: { s: { provider: github, secrets: [$MY_KEY], routes: { queue: q } } }     | sources.s.secrets[0]
            sources: { s: { provider: basic, secrets: ["me:$MY_KEY"], routes: { queue: q } } } | sources.s.secrets[0]
            sources: { s: { provider: basic, secrets: [$MY_KEY], routes: { queue: q } } }      | sources.s.secrets[0]
            redis: { url: $MY_KEY }                                                            | redis.url
            redis: { url: "redis://:$MY_KEY@${HOST}" }                                         | redis.url
            redis: { url: "redis://db?password=$(MY_KEY)" }                                    | redis.url
            postgres: { url: "postgres://me:%MY_KEY%@db/forebay" }                             | postgres.url
            redis: { mode: sentinel, sentinel: { master: m, password: $MY_KEY } }              | redis.sentinel.password
            """)
    void aVariableInAnotherSpellingIsRefusedWithBothMeanings(String yaml, String path) {
        assertThat(mistakesIn(yaml))
                .singleElement()
                .asString()
                .startsWith(path + " (line 3)")
                .containsOnlyOnce("\"${MY_KEY}\"")
                .contains("\"${text:$MY_KEY}\"");
    }

    @ParameterizedTest
    @CsvSource({"$myToken, ${myToken}", "$billing_token, ${billing_token}", "$HUNTER2, ${NAME}"})
    void theNameIsShownUnlessItMayBeTheSecret(String token, String advice) {
        assertThat(mistakesIn("admin: { token: " + token + " }"))
                .singleElement()
                .asString()
                .contains(advice)
                .doesNotContainIgnoringCase("hunter");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            "${text:$BILLING_TOKEN}"     | $BILLING_TOKEN
            "${text:{{ TOKEN }}}"        | {{ TOKEN }}
            "${text:a, b}"               | a, b
            "${DOLLAR}"                  | $BILLING_TOKEN
            "${DOLLAR:-$UNUSED}"         | $BILLING_TOKEN
            "$${TOKEN}"                  | ${TOKEN}
            $2b$10$N9qo8uLOickgx2ZMRZoMy | $2b$10$N9qo8uLOickgx2ZMRZoMy
            "$K7!x,9#"                   | $K7!x,9#
            pa$$word                     | pa$$word
            "#abc"                       | #abc
            "abc #def"                   | abc #def
            "correct horse battery"      | correct horse battery
            """)
    void aRealSecretCanBeWritten(String typed, String value) {
        Config config = load("clients: { c: { tokens: [" + typed + "] } }");

        assertThat(config.clients().get(0).tokens()).containsExactly(new Secret(value));
        assertThat(ConfigWarnings.of(config)).isEmpty();
    }

    @Test
    void whatAFileOrAnEscapeYieldsIsNotRefused(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("token"), "$ADMIN_TOKEN\n");
        Config config = load("admin: { token: '${file:" + file + "}' }\nredis: { url: 'redis://:%24PASS@db' }\n"
                + "postgres: { url: 'postgres://me:${text:$PASS}@db' }");

        assertThat(config.admin().token()).isEqualTo(new Secret("$ADMIN_TOKEN"));
        assertThat(List.of(config.redis().password(), config.postgres().password()))
                .containsOnly(new Secret("$PASS"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            $hunter2         | $hunter2         | looks like a variable
            $$HUNTER         | $$HUNTER         | looks like a variable
            <hunter2>        | <hunter2>        | looks like a variable
            whsec_$HUNTER    | whsec_$HUNTER    | looks like a variable
            hunter2\u200B    | hunter2\u200B    | U+200B
            ${PASTED}        | hunter2\u200B    | U+200B
            "hunter\\t2"     | hunter\t2        | U+0009
            ${QUOTED}        | "hunter2"        | has quotes around it
            hunter2 #hunter3 | hunter2          | may be cut short
            &hunter2 hunter3 | hunter3          | starts with &
            `#hunter2`       |                  | is empty, since YAML takes a #
            `#hunter2 x`     |                  | is empty, since YAML takes a #
            &hunter2         |                  | starts with &
            """)
    void aDoubtfulSecretKeepsItsMeaningAndIsWarnedOf(String typed, String value, String warning) {
        Config config = load("# 😀\nadmin:\n  token: " + typed + "\n");

        assertThat(config.admin().token()).isEqualTo(value == null ? null : new Secret(value));
        assertThat(ConfigWarnings.of(config))
                .singleElement()
                .asString()
                .startsWith("admin.token: ")
                .contains(warning)
                .doesNotContainIgnoringCase("hunter");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "admin:\n  token: abc # rotated in May",
                "admin:\n  token: 'abc' #old",
                "admin:\n  token: ${HOST} #old",
                "admin:\n  token: # none yet",
                "admin: { token: &t abc }\nclients: { c: { tokens: *t } }",
                "clients:\n  c:\n    tokens: #two\n      - a\n      - b",
                "redis:\n  url: redis://db #dev"
            })
    void commentsAndAnchorsAreNoSlips(String yaml) {
        assertThat(ConfigWarnings.of(load(yaml))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"hunter2, hunter3", "hunter2 hunter3", "['hunter2,hunter3']", "['${TWO}']", "${HOST};${HOST}"})
    void severalTokensInOneValueAreWarnedOf(String tokens) {
        assertThat(ConfigWarnings.of(load("clients:\n  c:\n    tokens: " + tokens)))
                .singleElement()
                .asString()
                .startsWith("clients.c.tokens[0]: looks like several values")
                .doesNotContain("hunter");
    }

    @ParameterizedTest
    @ValueSource(strings = {"#", "@", "%", "&", "*", "!", "!!", "!a!", "|", ">", "`", ",", "]", "{", "'", "&*", "!<"})
    void aSecretThatStartsWithAMarkOfYamlIsToldToTakeQuotes(String mark) {
        for (String form : List.of(" %s\n", "\n      - %s\n", " [%s]\n", " [a, %s]\n    produce: [q]\n")) {
            if (mark.equals(",") && form.contains("[")) {
                continue;
            }
            assertThat(mistakesIn("clients:\n  c:\n    tokens:" + form.formatted(mark + "hunter2")))
                    .as(form)
                    .singleElement()
                    .asString()
                    .contains("quotes")
                    .doesNotContain("hunter2");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            admin: { token: {{ hunter2 }} }              | write a variable as "${NAME}"
            admin: { token: [hunter2] }                  | in quotes
            admin: { token: "hunter2\\q" }               | single quotes
            admin: { token: a,hunter2 }                  | has a comma in quotes
            admin: { token: a,hunter2:b }                | has a comma in quotes
            admin: token:hunter2                         | a space after each colon
            clients: { c: { tokens: a, hunter2 } }       | write a list as [a, b]
            redis: { url: redis://:a #hunter2@db }       | put a value that has a # in quotes
            """)
    void otherPunctuationIsExplained(String yaml, String advice) {
        assertThat(mistakesIn(yaml)).singleElement().asString().contains(advice).doesNotContain("hunter2");
    }

    private static Config load(String yaml) {
        return Configs.load(BASE + yaml, ENVIRONMENT);
    }

    private static List<String> mistakesIn(String yaml) {
        return assertThrows(ConfigException.class, () -> load(yaml)).mistakes();
    }
}
