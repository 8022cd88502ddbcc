package dev.forebay.jq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import net.thisptr.jackson.jq.BuiltinFunctionLoader;
import net.thisptr.jackson.jq.Expression;
import net.thisptr.jackson.jq.Function;
import net.thisptr.jackson.jq.Scope;
import net.thisptr.jackson.jq.Version;
import net.thisptr.jackson.jq.Versions;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.internal.JsonQueryFunction;

/**
 * The library's functions, guarded. Those written in jq are rewritten like any expression. Those written in Java have
 * their results charged, and are named here if one call can take far more time or memory than its input's size.
 */
final class Builtins {
    static final Version VERSION = Versions.JQ_1_6;
    static final Scope SCOPE = Scope.newEmptyScope();

    private static final int PER_SORT_KEY = 3 * Sizes.PER_ARRAY;
    private static final int PER_ENTRY = Sizes.PER_OBJECT + 2 * Sizes.PER_FIELD + Sizes.PER_STRING;
    private static final int PER_PARSED_TOKEN = 80;
    private static final int LONGEST_ESCAPE = "&apos;".length();

    static {
        Map<String, Function> functions =
                new HashMap<>(BuiltinFunctionLoader.getInstance().listFunctions(VERSION, SCOPE));
        functions.keySet().removeAll(List.of("debug_scope/0", "_match_impl/3", "_sub_impl/3"));
        functions.put(
                "tonumber/0", (scope, arguments, in, path, output, version) -> output.emit(Numbers.parse(in), null));
        functions.put("ascii_downcase/0", changingCase('A', 'a'));
        functions.put("ascii_upcase/0", changingCase('a', 'A'));
        functions.put("test/2", Regexes.TEST);
        functions.put("_matches/2", Regexes.MATCHES);
        functions.put("_replace/3", Regexes.REPLACE);
        functions.putAll(Definitions.parse(VERSION, SCOPE));
        functions.forEach((name, function) -> {
            if (function instanceof JsonQueryFunction) {
                Tree.wrap(function, "body", Rewriter::guard);
                SCOPE.addFunction(name, function);
            } else {
                SCOPE.addFunction(name, charged(checked(name, function)));
            }
        });
    }

    private Builtins() {}

    private static Function charged(Function function) {
        return (scope, arguments, in, path, output, version) -> {
            try (Budget.Frame frame = Budget.current().enter()) {
                function.apply(
                        scope,
                        arguments,
                        in,
                        path,
                        (value, at) -> frame.emit(Numbers.plain(value), at, frame.costOfResult(value), output),
                        version);
            }
        };
    }

    private static Function checked(String name, Function function) {
        return switch (name) {
            case "contains/1" -> contains(function);
            case "sort_by/1", "group_by/1", "min_by/1", "max_by/1" -> wrapping(function, Builtins::sortKey);
            case "pow/2", "atan2/2" -> wrapping(function, operand -> Guards.collected(operand, Sizes.PER_ELEMENT));
            case "split/1" -> inspecting(function, Searches::beforeSplit);
            case "join/1" -> inspecting(function, Builtins::beforeJoin);
            case "indices/1", "index/1", "rindex/1" -> timingInput(inspecting(function, Builtins::beforeIndices));
            case "setpath/2" -> inspecting(function, Paths::beforeWrite);
            case "getpath/1" -> inspecting(function, Builtins::beforeGetPath);
            case "delpaths/1" -> inspecting(function, Builtins::beforeDelPaths);
            case "implode/0", "todateiso8601/0" -> truncating(function);
            case "explode/0" ->
                reserving(function, in -> (long) Sizes.PER_NUMBER * in.asText().length());
            case "to_entries/0" -> reserving(function, in -> (long) PER_ENTRY * in.size());
            case "fromjson/0" -> reserving(function, Builtins::parsedBytes);
            case "@html/0", "@sh/0", "@uri/0" -> reserving(function, Builtins::escapedBytes);
            default -> function;
        };
    }

    /** The library's versions are written in jq, and take the whole time limit for a long text. */
    private static Function changingCase(char fromA, char toA) {
        return (scope, arguments, in, path, output, version) -> {
            if (!in.isTextual()) {
                throw new JsonQueryException("%s has no case, as it is not a string", in);
            }
            char[] text = in.textValue().toCharArray();
            for (int i = 0; i < text.length; i++) {
                if (text[i] >= fromA && text[i] <= fromA + ('z' - 'a')) {
                    text[i] = (char) (text[i] - fromA + toA);
                }
            }
            output.emit(TextNode.valueOf(new String(text)), null);
        };
    }

    private interface ArgumentInspection {
        JsonNode of(JsonNode in, JsonNode argument) throws JsonQueryException;
    }

    /** Looks at each value of the first argument. */
    private static Function inspecting(Function function, ArgumentInspection inspection) {
        return (scope, arguments, in, path, output, version) -> {
            List<Expression> inspected = new ArrayList<>(arguments);
            inspected.set(0, Guards.inspected(arguments.get(0), value -> inspection.of(in, value)));
            function.apply(scope, inspected, in, path, output, version);
        };
    }

    private static Function wrapping(Function function, UnaryOperator<Expression> wrapper) {
        return (scope, arguments, in, path, output, version) ->
                function.apply(scope, arguments.stream().map(wrapper).toList(), in, path, output, version);
    }

    private static Function reserving(Function function, ToLongFunction<JsonNode> bytes) {
        return (scope, arguments, in, path, output, version) -> {
            Budget.current().reserve((double) bytes.applyAsLong(in));
            function.apply(scope, arguments, in, path, output, version);
        };
    }

    private static Function timingInput(Function function) {
        return (scope, arguments, in, path, output, version) -> arguments
                .get(0)
                .apply(
                        scope,
                        in,
                        argument -> function.apply(
                                scope, List.of(Guards.constant(argument)), TimedArray.of(in), path, output, version));
    }

    private static Function truncating(Function function) {
        return (scope, arguments, in, path, output, version) -> {
            for (JsonNode element : TimedArray.of(Numbers.truncatable(in))) {
                Numbers.truncatable(element);
            }
            function.apply(scope, arguments, in, path, output, version);
        };
    }

    /** The library is left the cases that are errors, or that need no search. */
    private static Function contains(Function function) {
        return (scope, arguments, in, path, output, version) -> arguments.get(0).apply(scope, in, part -> {
            if (in.getNodeType() == part.getNodeType() && !in.isBoolean()) {
                output.emit(BooleanNode.valueOf(Searches.contains(in, part, Budget.current().clock)), null);
            } else {
                function.apply(scope, List.of(Guards.constant(part)), in, path, output, version);
            }
        });
    }

    /** Keys sort the same inside arrays of one, which see every comparison. An empty key costs memory too. */
    private static Expression sortKey(Expression key) {
        Expression timed = Guards.inspected(Guards.collected(key, PER_SORT_KEY), value -> TimedArray.of(1, i -> value));
        return (scope, in, path, output, needsPath) -> {
            Budget budget = Budget.current();
            budget.reserve(Sizes.PER_ARRAY);
            budget.frame().keep(Sizes.PER_ARRAY);
            timed.apply(scope, in, path, output, needsPath);
        };
    }

    private static JsonNode beforeJoin(JsonNode items, JsonNode separator) {
        Budget.current()
                .reserve(
                        2.0 * Sizes.PER_CHAR * items.size() * separator.asText().length());
        return separator;
    }

    private static JsonNode beforeIndices(JsonNode whole, JsonNode part) {
        return Searches.beforeFindingAll(whole, part, 2 * Sizes.PER_NUMBER);
    }

    private static JsonNode beforeGetPath(JsonNode document, JsonNode steps) throws JsonQueryException {
        Paths.check(document, steps);
        return steps;
    }

    /** Each deletion copies the arrays and objects on its path. */
    private static JsonNode beforeDelPaths(JsonNode document, JsonNode paths) throws JsonQueryException {
        for (JsonNode steps : paths) {
            Paths.check(document, steps);
        }
        return paths.isArray() ? TimedArray.of(paths.size(), i -> TimedArray.of(paths.get(i))) : paths;
    }

    private static long parsedBytes(JsonNode text) {
        return PER_PARSED_TOKEN
                * text.asText()
                        .chars()
                        .filter(c -> c == ',' || c == ':' || c == '[' || c == '{')
                        .count();
    }

    private static long escapedBytes(JsonNode in) {
        return (long) Sizes.PER_CHAR
                * LONGEST_ESCAPE
                * Budget.current().sizes.of(in).json();
    }
}
