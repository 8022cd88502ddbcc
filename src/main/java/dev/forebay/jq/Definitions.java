package dev.forebay.jq;

import com.fasterxml.jackson.databind.node.NullNode;
import java.util.Map;
import net.thisptr.jackson.jq.Function;
import net.thisptr.jackson.jq.Scope;
import net.thisptr.jackson.jq.Version;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.internal.javacc.ExpressionParser;

/** Functions that rest on {@link Regexes}, and common ones that the library lacks or gives another meaning. */
final class Definitions {
    private static final String SOURCE = """
            def match(re; flags): _matches(re; flags)[];
            def sub(re; text; flags): _replace(re; flags; text);
            def sub(re; text): sub(re; text; "");
            def gsub(re; text; flags): sub(re; text; flags + "g");
            def gsub(re; text): sub(re; text; "g");
            def splits($re; flags): . as $text
                | [0, (match($re; flags + "g") | .offset, .offset + .length), length] as $cuts
                | range(0; $cuts | length; 2) | $text[$cuts[.]:$cuts[. + 1]];
            def paths: path(..) | select(length > 0);
            def todate: todateiso8601;
            def fromdate: fromdateiso8601;
            def isempty(values): [first(values)] == [];
            def IN(options): . as $wanted | any(options; . == $wanted);
            def repeat(values): def again: values, again; again;
            .""";

    private Definitions() {}

    /** The functions by name and arity. They find all others in the given scope. */
    static Map<String, Function> parse(Version version, Scope builtins) {
        Scope scope = Scope.newChildScope(builtins);
        try {
            ExpressionParser.compile(SOURCE, version).apply(scope, NullNode.getInstance(), ignored -> {});
        } catch (JsonQueryException e) {
            throw new IllegalStateException(e);
        }
        return scope.getLocalFunctions();
    }
}
