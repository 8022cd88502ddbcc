package dev.forebay.jq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.forebay.base.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JqTest {
    private static final String BODY = """
            {"id": "evt_1", "n": "42", "total": 19.5, "paid": true, "note": null,
             "user": {"name": "Zoë 😀 Li", "mail": "Zoe@Example.com"}, "tags": ["b", "a", "b"],
             "items": [{"sku": "x-1", "qty": 2}, {"sku": "y-22", "qty": 0}]}""";

    /** Each result is the first that jq 1.6 prints, or null if it prints none. */
    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            .user.mail => "Zoe@Example.com"
            .missing.deeper => null
            .items[-1].sku => "y-22"
            .tags[1:] => ["a","b"]
            .user.name[4:5] => "😀"
            .total > 10 and .paid => true
            .total == 19.50 => true
            .total * 2 => 39
            .total * 100 | floor => 1950
            .total / 2 | tostring => "9.75"
            .items[0].qty % 2 => 0
            -.total => -19.5
            select(.paid) | .id => "evt_1"
            select(.paid | not) => null
            .tags[] => "b"
            [.items[] | select(.qty > 0) | .sku] => ["x-1"]
            .items | map(.qty) | add => 2
            .items | map_values(.qty + 1) => [3,1]
            "\\(.id):\\(.total):\\(.tags):\\(.note)" => "evt_1:19.5:[\\"b\\",\\"a\\",\\"b\\"]:null"
            {id, who: .user.mail, (.id): 1, "a b": 2} => {"id":"evt_1","who":"Zoe@Example.com","evt_1":1,"a b":2}
            {$type} => {"type":"order.paid"}
            .note // .missing // "none" => "none"
            .paid // 1 => true
            (.id | tonumber)? // 0 => 0
            (.id.x // 1)? => null
            .n | tonumber + 1 => 43
            try ("12f" | tonumber) catch "no" => "no"
            1e3 => 1000
            "1.5" | tonumber => 1.5
            "12345678901" | tonumber => 12345678901
            [$type, $headers["x-tenant"], $query.page] => ["order.paid","test","2"]
            .user as {mail: $m, age: $a} | [$m, $a] => ["Zoe@Example.com",null]
            .tags as [$first] | $first => "b"
            if .total > 20 then "high" elif .paid then "paid" else "low" end => "paid"
            {a: [null], b: false} | [paths] => [["a"],["a",0],["b"]]
            {a: [1], b: 2} | [paths(type == "number")] => [["a",0],["b"]]
            {a: [1], b: 2} | [leaf_paths] => [["a",0],["b"]]
            path(.items[0].sku) => ["items",0,"sku"]
            getpath(["user", "mail"]) => "Zoe@Example.com"
            {} | setpath(["a", 1]; 2) => {"a":[null,2]}
            .user | del(.name) => {"mail":"Zoe@Example.com"}
            .tags | del(.[0, 2]) => ["a"]
            .items | .[].qty += 1 => [{"sku":"x-1","qty":3},{"sku":"y-22","qty":1}]
            .items[0] | .sku |= ascii_upcase => {"sku":"X-1","qty":2}
            {} | .a.b = 1 | .c //= 2 => {"a":{"b":1},"c":2}
            .items[0] | with_entries(.key |= "_" + .) => {"_sku":"x-1","_qty":2}
            .items[0] + {qty: 3} | to_entries => [{"key":"sku","value":"x-1"},{"key":"qty","value":3}]
            {a: {b: 1}} * {a: {c: 2}} => {"a":{"b":1,"c":2}}
            .user | keys => ["mail","name"]
            .user | has("mail") => true
            .tags | unique => ["a","b"]
            .tags - ["b"] => ["a"]
            .tags | join("+") => "b+a+b"
            .tags | index("a") => 1
            .tags | contains(["a"]) => true
            .id | contains("t_") => true
            .id | startswith("evt") and endswith("1") => true
            .id | ltrimstr("evt_") => "1"
            .id | split("_") => ["evt","1"]
            .items | sort_by(.qty) | map(.sku) => ["y-22","x-1"]
            .items | group_by(.qty > 0) | map(length) => [1,1]
            .items | max_by(.qty).sku => "x-1"
            .items | [any(.qty == 0), all(.qty == 0)] => [true,false]
            reduce .items[] as $i (0; . + $i.qty) => 2
            [foreach (1, 2, 3) as $i (0; . + $i)] => [1,3,6]
            [limit(3; range(1e9))] => [0,1,2]
            [limit(3; 1 | repeat(. * 2))] => [2,2,2]
            1 | until(. > 100; . * 2) => 128
            def double: . * 2; [1, 2] | map(double) => [2,4]
            [[1, [2]], 3] | flatten => [1,2,3]
            [.. | numbers] => [19.5,2,0]
            .items | walk(if type == "number" then . + 1 else . end) => [{"sku":"x-1","qty":3},{"sku":"y-22","qty":1}]
            [.note, .paid, false] | map(values) => [true,false]
            [isempty(empty), isempty(.tags[])] => [true,false]
            $type | IN("order.paid", "order.sent") => true
            try error("no") catch . => "no"
            try error({a: 1}) catch .a => 1
            .items[0] | tojson | fromjson => {"sku":"x-1","qty":2}
            .user.mail | [@base64, @uri, ascii_downcase] => ["Wm9lQEV4YW1wbGUuY29t","Zoe%40Example.com","zoe@example.com"]
            .tags | @csv => "\\"b\\",\\"a\\",\\"b\\""
            86400 | todate => "1970-01-02T00:00:00Z"
            "1970-01-02T00:00:00Z" | fromdate => 86400
            .user.name | length => 8
            "@AZ[az{É" | [ascii_downcase, ascii_upcase] => ["@az[az{É","@AZ[AZ{É"]
            "ab" * 2 => "abab"
            .user.mail | test("@example[.]com$") => false
            .user.mail | test("@example[.]com$"; "i") => true
            .user.name | test("ZOË"; "i") => true
            .id | test("^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$") => false
            .user.mail | capture("(?<who>[^@]+)@(?<host>.+)") => {"who":"Zoe","host":"Example.com"}
            .user.name | match("L(i)(x)?") => {"offset":6,"length":2,"string":"Li","captures":[{"offset":7,"length":1,"string":"i","name":null},{"offset":-1,"string":null,"length":0,"name":null}]}
            [.items[].sku | scan("[0-9]+")] => ["1","22"]
            .tags | join("") | sub("b"; "_") => "_ab"
            .user.mail | gsub("(?<c>[A-Z])"; "<\\(.c)>") => "<Z>oe@<E>xample.com"
            "a, b,c" | [splits(", *")] => ["a","b","c"]
            "a1b" | split("[0-9]"; null) => ["a","b"]
            "ab1" | [match("[0-9]*"; "gn").string] => ["1"]
            try ("a" | test("(")) catch "malformed" => "malformed"
            """)
    void givesTheResultOfJq(String expression, String expected) throws IOException {
        assertThat(Json.tree(run(expression, BODY).toString())).isEqualTo(Json.tree(expected));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", textBlock = """
            map(select(.qty > 0) | {sku, label: "\\(.sku):\\(.qty)"}) | length => 9999
            map(.sku | ascii_upcase | select(test("^X-9+$"))) | length => 4
            sort_by(-.qty) | tojson | fromjson | .[0].qty => 9999
            .[:4000] | map([.qty]) | add | length => 4000
            reduce .[:1200][] as $item ({}; .[$item.sku] = $item) | length => 1200
            map(.sku) | join(",") | gsub("x-"; "") | split(",") | length => 10000
            """)
    void garbageFromALargeBodyDoesNotCountAsMemory(String expression, int expected) throws IOException {
        String body = IntStream.range(0, 10_000)
                .mapToObj(i -> "{\"sku\": \"x-" + i + "\", \"qty\": " + i + "}")
                .collect(Collectors.joining(",", "[", "]"));

        assertThat(run(expression, body).asInt()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", textBlock = """
            .a | => is not a jq expression
            if . then nope else 1 end => nope/0 is not defined
            (1 as $x | $x), $x => $x is not defined
            env => env/0 is not defined
            $ENV.HOME => $ENV is not defined
            input => input/0 is not defined
            inputs => inputs/0 is not defined
            input_filename => input_filename/0 is not defined
            debug_scope => debug_scope/0 is not defined
            import "a" as a; . => modules are not available
            import "a" as $a; . => modules are not available
            include "a"; . => modules are not available
            """)
    void refusesAtCompileTime(String expression, String reason) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Jq.compile(expression))
                .withMessageContaining(reason);
    }

    @Test
    void emptyMatchesSplitNoCharacter() throws IOException {
        assertThat(run("gsub(\"\"; \"-\")", "\"😀a\"").textValue()).isEqualTo("-😀-a-");
    }

    @Test
    void refusesEndlessNesting() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Jq.compile("[".repeat(50_000) + "]".repeat(50_000)))
                .withMessageContaining("nested too deeply");
    }

    @ParameterizedTest
    @ValueSource(strings = {"error(.id)", ".id + 1", ".id | tonumber", ".id | fromjson", ".id | test(\"(\" + .)"})
    void onlyTheDetailQuotesThePayload(String expression) {
        JqFailure failure = catchThrowableOfType(JqFailure.class, () -> run(expression, BODY));

        assertThat(failure).hasMessage("it raised an error").hasNoCause();
        assertThat(failure.detail()).contains("evt_1");
        assertThat(failure.isRunaway()).isFalse();
    }

    private static JsonNode run(String expression, String body) throws IOException {
        Jq.Input input = new Jq.Input(
                Json.MAPPER
                        .reader(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                        .readTree(body),
                TextNode.valueOf("order.paid"),
                Json.object().put("x-tenant", "test"),
                Json.object().put("page", "2"),
                TextNode.valueOf("acme"));
        return Jq.compile(expression).first(input, Duration.ofSeconds(30));
    }
}
