package dev.forebay.jq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.forebay.base.Json;
import java.io.IOException;
import java.time.Duration;
import net.thisptr.jackson.jq.BuiltinFunctionLoader;
import net.thisptr.jackson.jq.JsonQuery;
import net.thisptr.jackson.jq.Scope;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParserTest {
    private static final JsonNode BODY = Json.tree("{\"a\": 1, \"b\": [3, 4, 5], \"end\": {\"k\": \"a b\"}}");
    private static final Scope LIBRARY = Scope.newEmptyScope();

    static {
        BuiltinFunctionLoader.getInstance().loadFunctions(Parser.VERSION, LIBRARY);
    }

    /** Every rule of the grammar is here, so that a release of the library which changes one is noticed. */
    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            1, 2.5, true, false, null, [], {}, -.a, - - 1
            1 + 2 * 3 - 4 - 5, 24 / 4 / 2 % 2, 1 < 2 == true, true or false and false, null // false // 1 + 1
            .a = .c = 2, .a |= . + 1, .a += 1, .a -= 1, .a *= 3, .a /= 2, .a %= 1, .c //= 1
            1, 2 | . * 2, 0 | . + 1
            ., .., .end.k, ."end"."k", .["a"], .b[], .b[1], .b[1:], .b[:1], .b[1:2], .b[[4]], [1, 2][1], {a: 2}.a
            .a.x?, .a."x"?, .a[0]?, .a[]?, .a[1:]?, (.a | error)?, error("x")??, 1
            "\\t\\"\\\\\\/\\u00e9 (\\(.a, "\\("(")")) \\(.b)", @uri "a \\(.end.k)", (.b | @csv), @text "x"
            {a, "b", if: 1, "c\\(1)": 2, ("d", "e"): 3, f: .b | length, g: (1, 2)}, (1 as $x | {$x})
            if .a == 0 then 0 elif .a == 1 then 1, 2 else 3 end, if false then 0 else 1 end
            (try 1, error("x") | 2 catch .), (try error("y")), (try error("z") catch length + 1)
            reduce .b[] as $x (0; . + $x), foreach .b[] as $x (0; . + $x), foreach .b[] as $x (0; . + $x; [$x, .])
            . as {a: $x, $b, $end: {"k": $k}, ("b"): [$y, $z]} | $x, $b[0], $k, $y, $z
            1, 2 as $x | $x
            label $out | 1, break $out, 2
            def f: 1; def g(h; $x): h + $x; g(f; 2, 3)
            """)
    void readsAsTheLibraryDoes(String expression) throws IOException {
        ArrayNode expected = Json.MAPPER.createArrayNode();
        JsonQuery.compile(expression, Parser.VERSION).apply(LIBRARY, BODY, expected::add);

        Jq all = Jq.compile("[" + expression + "]");

        assertThat(all.first(new Jq.Input(BODY, BODY, BODY, BODY, BODY), Duration.ofSeconds(30)))
                .hasToString(expected.toString());
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", textBlock = """
            $x as $x | 1 => $x
            . as {a: $x, ($x): $y} | 1 => $x
            reduce 1 as $x ($x; 1) => $x
            foreach 1 as $x (1; $x; $x), $x => $x
            {$x} => $x
            def f($x; g): $x + g; $x => $x
            def f(g): g; g => g/0
            def f: 1; f(1) => f/1
            (label $out | 1), break $out => label $out
            "\\(nope)" => nope/0
            @nope "a" => @nope/0
            a::length => a::length/0
            $a::type => $a::type
            """)
    void nameIsUnknownOutsideItsScope(String expression, String name) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Jq.compile(expression))
                .withMessageEndingWith(": " + name + " is not defined");
    }
}
