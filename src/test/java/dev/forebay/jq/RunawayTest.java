package dev.forebay.jq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import dev.forebay.base.Json;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RunawayTest {
    private static final Duration SHORT = Duration.ofMillis(20);
    private static final Duration AMPLE = Duration.ofSeconds(30);

    private static final List<String> GREEDY = """
            [range(1e9)]
            [range(1e9) | {a: .}]
            "x" * 1e9
            try ("x" * 1e9) catch 1
            reduce range(99) as $i ("x"; . + .)
            reduce range(99) as $i ("x"; "\\(.)\\(.)")
            reduce range(99) as $i ([1]; . + .)
            reduce range(99) as $i (1; [., .]) | tojson
            reduce range(99) as $i ("\\""; tojson)
            null | .[999999999] = 1
            null | setpath([999999999]; 1)
            [range(999)] | .[] |= "x" * 1e6
            [range(999) | "x"] | .[] *= 1e6
            ("x" * 1e6) as $s | [range(999) | $s + "y"]
            def f: (. + "y") as $s | ($s | f) + $s; "x" * 1e6 | f
            [range(9999) | ""] | join("x" * 1e6)
            "x" * 3e6 | explode
            "x" * 3e6 | split("")
            "[" + "{}," * 1e6 + "1]" | fromjson
            "x" * 1e6 | [match(""; "g")]
            ("x" * 1e6) as $s | $s | gsub("x"; $s)
            def f: "x" | sub("x|(?:y{90}){90}"; f); f
            def f: ("x" * 999 * 999, f) as $s | empty; f
            def g($a; $b): empty; def f: g("x" * 999 * 999, f; 1); f
            def f: reduce ("x" * 999 * 999) as $s (0; 0) | f; f
            def f: foreach (1, 2) as $i (0; if $i == 1 then "x" * 999 * 999 else f end; empty); f
            ("x" * 999) as $s | [range(999) | $s] as $v | def f: try error($v) catch f; f
            ("x" * 999 * 999) as $s | def f: "\\(f)\\($s)"; f
            [range(1e5)] | def f: .[1:] | f; f
            [range(1e5) | 0] as $a | def f: $a[[0]] | f; f
            reduce 1 as $i (0; range(1e9))
            0 | . |= range(1e9)
            [1] | sort_by(range(1e9))
            pow(1; range(1e9))
            {} | .[range(999) | "x" * 999 * 999] = 1
            [range(999) | []] | .[][999999] = 1
            [range(999) | {("x" * 999 * 999): 1}]
            [range(3e4) | {key: tostring}] | from_entries as $o | def f: $o | .a |= f; f
            reduce range(20) as $i ({}; {a: ., b: .}) | del(.c)
            """.lines().toList();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "range(1e18) | empty",
                "range(0; infinite; 1) | select(. < 0)",
                "last(range(1e18))",
                "try (range(1e18) | empty) catch 1",
                "(range(1e18) | empty)? // 1",
                "range(1e18) | try error(\"x\") catch empty",
                "def f($n): if $n == 0 then empty else f($n - 1), f($n - 1) end; f(40)",
                "[range(30) | [0, 1]] | combinations | empty",
                "\"a\" * 1e6 | test(\"(a{1,999}){4}[bc]\")",
                "\"a\" * 1e6 | contains(\"a\" * 5e5 + \"b\")",
                "\"a\" * 1e6 | index(\"a\" * 5e5 + \"b\")",
                "[range(1e5)] | . - map(-.)",
                "[range(5e4)] | .[] = 1",
                "[range(5e4) | 0] | .[.[2e4:] + [1]]",
                "[range(999)] as $a | $a[] as $x | $a[] as $y | $a[] as $z | empty"
            })
    void stopsAtItsTimeLimit(String expression) {
        assertRunaway(expression, SHORT, "it took over 20 ms");
    }

    @Test
    void stopsAtItsTimeLimitWhenItNeitherLoopsNorMakesValues() {
        assertRunaway("(1, 2) | ".repeat(50) + ".a?", SHORT, "it took over 20 ms");
        assertRunaway("def f(g): g // g; " + "f(".repeat(50) + "null" + ")".repeat(50), SHORT, "it took over 20 ms");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "def f: f; f",
                "def f: 1 + f; f",
                "def f: try f catch f; f",
                "repeat(.) | empty",
                "0 | until(false; . + 1)",
                "0 | recurse(. + 1) | empty",
                "reduce range(1e5) as $i (1; [.])",
                "null | setpath([range(1e4) | 0]; 1)"
            })
    void stopsWhenTooDeep(String expression) {
        assertRunaway(expression, AMPLE, "it recursed too deeply");
    }

    @ParameterizedTest
    @ValueSource(strings = {"^(a+)+$", "^(a|aa)*$", "(.*a){20}$"})
    void patternThatWouldBacktrackGetsItsAnswer(String pattern) {
        assertThat(run("\"a\" * 200 + \"!\" | test(\"" + pattern + "\")", AMPLE))
                .hasToString("false");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            "a" | test("((a{999}){999}){999}") => too large
            "a" | test("((a{999}[)]){1,999}){999,}") => too large
            "a" | test("a{999}(?i){999}(?i){999}") => too large
            "a" | test("a" * 1e5) => too large
            "a" | test("(a)" * 99) => at most 64 groups
            "a" | test("\\u1c80"; "i") => case cannot be ignored
            "a" | test("(?i)[a-\\u2000]") => case cannot be ignored
            . % 2 => so large an exponent
            . as $n | [1] | .[$n] => so large an exponent
            """)
    void refusesWorkThatCouldNotBeStopped(String expression, String reason) {
        assertThat(catchThrowableOfType(JqFailure.class, () -> run(expression, AMPLE))
                        .detail())
                .contains(reason);
    }

    @Test
    void greedyExpressionsStopWithinASmallHeap(@TempDir Path directory) throws Exception {
        Path output = directory.resolve("output");
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx64m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-cp",
                        System.getProperty("java.class.path"),
                        SmallHeap.class.getName())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .redirectOutput(output.toFile())
                .start();
        try {
            child.waitFor();
        } finally {
            child.destroyForcibly();
        }

        assertThat(Files.readAllLines(output))
                .isEqualTo(GREEDY.stream()
                        .map(text -> text + ": it needed too much memory")
                        .toList());
    }

    static final class SmallHeap {
        public static void main(String[] arguments) {
            for (String expression : GREEDY) {
                try {
                    System.out.println(
                            expression + ": " + run(expression, AMPLE).getNodeType());
                } catch (JqFailure failure) {
                    System.out.println(expression + ": " + failure.detail());
                }
            }
        }
    }

    private static void assertRunaway(String expression, Duration limit, String message) {
        JqFailure failure = catchThrowableOfType(JqFailure.class, () -> run(expression, limit));

        assertThat(failure).hasMessage(message);
        assertThat(failure.isRunaway()).isTrue();
        assertThat(run("[1, 2] | add", AMPLE)).as("the thread's next run").hasToString("3");
    }

    private static JsonNode run(String expression, Duration limit) {
        JsonNode body = DecimalNode.valueOf(new BigDecimal("1e99999999"));
        return Jq.compile(expression)
                .first(new Jq.Input(body, Json.object(), Json.object(), Json.object(), Json.object()), limit);
    }
}
