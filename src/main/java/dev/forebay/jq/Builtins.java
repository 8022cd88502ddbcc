package dev.forebay.jq;

import static dev.forebay.jq.Guards.timedArray;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.forebay.base.Json;
import dev.forebay.base.Resources;
import dev.forebay.jq.Budget.Frame;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import net.thisptr.jackson.jq.BuiltinFunctionLoader;
import net.thisptr.jackson.jq.Expression;
import net.thisptr.jackson.jq.Function;
import net.thisptr.jackson.jq.Scope;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.internal.JqJson;
import net.thisptr.jackson.jq.internal.JsonQueryFunction;
import net.thisptr.jackson.jq.internal.misc.JsonNodeUtils;

/** The library's functions. Those written in jq are parsed like any expression, and those in Java are guarded here. */
final class Builtins {
    static final Scope SCOPE = Scope.newEmptyScope();

    private static final Pattern DECIMAL = Pattern.compile("\\s*+[+-]?(\\d++\\.?\\d*+|\\.\\d++)([eE][+-]?\\d++)?\\s*+");
    private static final int PER_ENTRY = Sizes.PER_OBJECT + 2 * Sizes.PER_FIELD + Sizes.PER_STRING;
    private static final int PER_PARSED_TOKEN = 80;
    private static final int PER_ESCAPE = Sizes.PER_CHAR * "&apos;".length();

    static {
        Map<String, Function> inJava = BuiltinFunctionLoader.getInstance()
                .loadFunctionsFromServiceLoader(Scope.class.getClassLoader(), Parser.VERSION);
        inJava.keySet().removeAll(List.of("debug_scope/0", "_match_impl/3", "_sub_impl/3"));
        inJava.putAll(Regexes.FUNCTIONS);
        inJava.computeIfPresent("contains/1", (name, function) -> contains(function));
        inJava.put("tonumber/0", ofInput(Builtins::toNumber));
        inJava.put("ascii_downcase/0", ofInput(in -> changeCase(in, 'A', 'a')));
        inJava.put("ascii_upcase/0", ofInput(in -> changeCase(in, 'a', 'A')));
        try {
            var reader = Json.MAPPER.reader().with(JsonReadFeature.ALLOW_YAML_COMMENTS);
            for (JqJson.JqFuncDef inJq :
                    reader.readValue(Resources.text(Scope.class, "jq.json"), JqJson.class).functions) {
                if (inJq.version == null || inJq.version.contains(Parser.VERSION)) {
                    Expression body = Parser.parse(inJq.body, name -> true);
                    SCOPE.addFunction(
                            inJq.name, inJq.args.size(), new JsonQueryFunction(inJq.name, inJq.args, body, SCOPE));
                }
            }
            inJava.forEach((name, function) -> SCOPE.addFunction(name, guarded(name, function)));
            Expression definitions = Parser.parse(Resources.text(Builtins.class, "definitions.jq"), name -> true);
            definitions.apply(SCOPE, Json.object(), ignored -> {});
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Builtins() {}

    private static Function guarded(String name, Function function) {
        // Only the powers need their second argument checked, which they collect like the first.
        int checked = Set.of("pow/2", "atan2/2").contains(name) ? 2 : 1;
        return (scope, given, in, path, output, version) -> {
            try (Frame frame = Budget.current().enter()) {
                List<Expression> arguments = given.isEmpty() ? given : new ArrayList<>(given);
                for (int i = 0; i < Math.min(checked, given.size()); i++) {
                    arguments.set(i, Guards.inspected(given.get(i), value -> checkArgument(name, in, value, frame)));
                }
                function.apply(
                        scope,
                        arguments,
                        checkInput(name, in, frame),
                        path,
                        (value, at) -> output.emit(frame.admit(plain(value)), at),
                        version);
            }
        };
    }

    private static JsonNode checkInput(String name, JsonNode in, Frame frame) throws JsonQueryException {
        Budget budget = Budget.current();
        switch (name) {
            case "explode/0" ->
                budget.reserve((double) Sizes.PER_NUMBER * in.asText().length());
            case "to_entries/0" -> budget.reserve((double) PER_ENTRY * in.size());
            case "@html/0", "@sh/0", "@uri/0" ->
                budget.reserve((double) PER_ESCAPE * budget.sizes.of(in).json());
            case "fromjson/0" -> {
                double tokens =
                        in.asText().chars().filter(c -> ",:[{".indexOf(c) >= 0).count();
                budget.reserve(PER_PARSED_TOKEN * tokens);
            }
            case "sort_by/1", "group_by/1" -> frame.charge((long) Sizes.PER_ARRAY * in.size());
            case "implode/0", "todateiso8601/0" -> {
                for (JsonNode element : timedArray(Operators.truncatable(in))) {
                    Operators.truncatable(element);
                }
            }
            case "indices/1", "index/1", "rindex/1" -> {
                return timedArray(in);
            }
            default -> {}
        }
        return in;
    }

    private static JsonNode checkArgument(String name, JsonNode in, JsonNode value, Frame frame)
            throws JsonQueryException {
        Budget budget = Budget.current();
        switch (name) {
            case "sort_by/1", "group_by/1", "min_by/1", "max_by/1" -> {
                // Keys sort the same inside arrays of one, which see every comparison.
                frame.charge(Sizes.PER_ARRAY);
                return frame.keep(timedArray(1, index -> value));
            }
            case "delpaths/1" -> {
                for (JsonNode steps : value) {
                    Operators.checkPath(in, steps, budget::reserve);
                }
                return value.isArray() ? timedArray(value.size(), index -> timedArray(value.get(index))) : value;
            }
            case "getpath/1" -> Operators.checkPath(in, value, budget::reserve);
            case "setpath/2" -> budget.reserve((double) Operators.checkPath(in, value, budget::reserve));
            case "pow/2", "atan2/2" -> frame.keep(value);
            case "split/1" -> Searches.beforeSplit(in, value);
            case "indices/1", "index/1", "rindex/1" -> Searches.beforeFindingAll(in, value, 2 * Sizes.PER_NUMBER);
            case "join/1" ->
                budget.reserve(2.0 * Sizes.PER_CHAR * in.size() * value.asText().length());
            default -> {}
        }
        return value;
    }

    private static Function ofInput(Guards.Inspection function) {
        return (scope, arguments, in, path, output, version) -> output.emit(function.of(in), null);
    }

    /** The library is left the cases that are errors, or that need no search. */
    private static Function contains(Function function) {
        return (scope, arguments, in, path, output, version) -> arguments.get(0).apply(scope, in, part -> {
            if (in.getNodeType() == part.getNodeType() && !in.isBoolean()) {
                output.emit(BooleanNode.valueOf(Searches.contains(in, part)), null);
            } else {
                function.apply(scope, List.of(Guards.constant(part)), in, path, output, version);
            }
        });
    }

    /** A whole number, as floor gives, is an integer and prints without ".0". */
    private static JsonNode plain(JsonNode value) {
        return value.isDouble() ? JsonNodeUtils.asNumericNode(value.doubleValue()) : value;
    }

    /** The library's version takes Java's syntax, in which "12f" is a number. */
    private static JsonNode toNumber(JsonNode in) throws JsonQueryException {
        if (!in.isNumber()
                && !(in.isTextual() && DECIMAL.matcher(in.textValue()).matches())) {
            throw new JsonQueryException("%s cannot be parsed as a number", in);
        }
        return in.isNumber() ? in : JsonNodeUtils.asNumericNode(Double.parseDouble(in.textValue()));
    }

    /** The library's versions are written in jq, and take the whole time limit for a long text. */
    private static JsonNode changeCase(JsonNode in, char fromA, char toA) throws JsonQueryException {
        if (!in.isTextual()) {
            throw new JsonQueryException("%s has no case, as it is not a string", in);
        }
        char[] text = in.textValue().toCharArray();
        for (int i = 0; i < text.length; i++) {
            if (text[i] >= fromA && text[i] <= fromA + ('z' - 'a')) {
                text[i] = (char) (text[i] - fromA + toA);
            }
        }
        return TextNode.valueOf(new String(text));
    }
}
