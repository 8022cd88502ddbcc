package dev.forebay.jq;

import static dev.forebay.jq.Guards.constant;
import static dev.forebay.jq.Guards.framed;
import static dev.forebay.jq.Guards.inspected;
import static dev.forebay.jq.Guards.making;
import static dev.forebay.jq.Guards.printed;
import static dev.forebay.jq.Guards.tracked;
import static dev.forebay.jq.Guards.updating;
import static net.thisptr.jackson.jq.internal.javacc.ExpressionParserConstants.*;

import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.forebay.base.Json;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import net.thisptr.jackson.jq.Expression;
import net.thisptr.jackson.jq.Version;
import net.thisptr.jackson.jq.Versions;
import net.thisptr.jackson.jq.internal.javacc.ExpressionParser;
import net.thisptr.jackson.jq.internal.javacc.Token;
import net.thisptr.jackson.jq.internal.misc.JsonNodeUtils;
import net.thisptr.jackson.jq.internal.misc.Pair;
import net.thisptr.jackson.jq.internal.tree.*;
import net.thisptr.jackson.jq.internal.tree.binaryop.BinaryOperatorExpression.Operator;
import net.thisptr.jackson.jq.internal.tree.fieldaccess.*;
import net.thisptr.jackson.jq.internal.tree.matcher.PatternMatcher;
import net.thisptr.jackson.jq.internal.tree.matcher.matchers.*;
import org.jspecify.annotations.Nullable;

/**
 * Builds the library's tree with guards in it, and refuses unknown names, which the library notices only when a run
 * reaches them. The tree that the library's parser builds can be neither read nor changed. This one follows the same
 * grammar, and is only given text which that one accepts, so it skips punctuation without looking at it.
 */
final class Parser {
    static final Version VERSION = Versions.JQ_1_6;
    private static final Expression NOTHING = (scope, in, path, output, needsPath) -> {};

    private final ExpressionParser tokens;
    private final Predicate<String> predefined;

    /** What the expression itself has defined at this point, such as {@code f/1}, {@code $x} and {@code label $out}. */
    private Set<String> defined = new HashSet<>();

    private Parser(String text, Predicate<String> predefined) {
        this.tokens = new ExpressionParser(new StringReader(text));
        this.predefined = predefined;
    }

    /** Throws an IllegalArgumentException for an unknown name. */
    static Expression parse(String text, Predicate<String> predefined) {
        return new Parser(text, predefined).pipe(true);
    }

    /** In an object, a comma ends the field. */
    private Expression pipe(boolean withCommas) {
        Set<String> outer = defined;
        List<PipeComponent> stages = separated(PIPE, () -> stage(withCommas));
        defined = outer;
        return stages.get(0) instanceof TransformPipeComponent only && stages.size() == 1
                ? only.expr
                : new PipedQuery(stages);
    }

    private PipeComponent stage(boolean withCommas) {
        if (accept(KEYWORD_LABEL)) {
            String label = variable();
            define(List.of("label $" + label));
            return new LabelPipeComponent(label);
        }
        List<Expression> items = withCommas ? separated(COMMA, this::operation) : List.of(operation());
        Expression values = items.size() == 1 ? items.get(0) : Guards.timed(new Tuple(items));
        if (!accept(KEYWORD_AS)) {
            return new TransformPipeComponent(values);
        }
        List<String> variables = new ArrayList<>();
        PatternMatcher pattern = pattern(variables);
        define(variables);
        return new AssignPipeComponent(tracked(values), pattern);
    }

    private Expression operation() {
        return operation(Operator.ASSIGN.precedence);
    }

    /** A lower precedence binds more tightly. The kinds of the operators' tokens form one range. */
    private Expression operation(int loosest) {
        Expression left = term();
        while (peek() >= OP_AND && peek() <= DEFAULT_EQUAL) {
            Operator operator = Operator.fromImage(tokens.getToken(1).image);
            if (operator.precedence > loosest) {
                break;
            }
            next();
            int right = operator.precedence - (operator.associativity == Operator.Associativity.LEFT ? 1 : 0);
            left = Operators.binary(operator, left, operation(right));
        }
        return left;
    }

    private Expression term() {
        if (accept(KEYWORD_DEF)) {
            return new SemicolonOperator(List.of(definition(), term()));
        }
        Expression term = peek() == DOT ? new ThisObject() : primary();
        while (peek() == DOT || peek() == OPEN_BRACKET) {
            term = next().kind == DOT ? field(term) : bracket(term);
        }
        while (accept(QUESTION)) {
            term = attempt(term, NOTHING);
        }
        return term;
    }

    private Expression primary() {
        Token token = next();
        return switch (token.kind) {
            case INTEGER_LITERAL -> constant(JsonNodeUtils.asNumericNode(Long.parseLong(token.image)));
            case FLOAT_LITERAL -> constant(JsonNodeUtils.asNumericNode(Double.parseDouble(token.image)));
            case BOOLEAN_LITERAL_TRUE, BOOLEAN_LITERAL_FALSE, NULL_LITERAL -> constant(Json.tree(token.image));
            case QUOTE -> string(null);
            case ATSIGN -> {
                Expression format = call("@" + next().image, List.of());
                yield accept(QUOTE) ? string(format) : format;
            }
            case DOLLAR -> valueOf(qualified(next()));
            case RECURSION -> tracked(new RecursionOperator());
            case MINUS -> making(new NegativeExpression(term()));
            case OPEN_PAR -> closed(pipe(true));
            case OPEN_BRACKET -> Guards.array(closed(peek() == CLOSE_BRACKET ? NOTHING : pipe(true)));
            case OPEN_BRACE -> {
                ObjectConstruction object = new ObjectConstruction();
                object.fields.addAll(peek() == CLOSE_BRACE ? List.of() : separated(COMMA, this::member));
                yield closed(making(object));
            }
            case KEYWORD_IF -> {
                var branches = separated(KEYWORD_ELIF, () -> Pair.of(closed(pipe(true)), pipe(true)));
                yield new Conditional(closed(branches), closed(pipe(true)));
            }
            case KEYWORD_TRY -> attempt(pipe(true), accept(KEYWORD_CATCH) ? term() : NOTHING);
            case KEYWORD_REDUCE, KEYWORD_FOREACH -> fold(token.kind == KEYWORD_REDUCE);
            case KEYWORD_BREAK -> new BreakExpression(known("label $", variable(), ""));
            case IDENTIFIER ->
                call(
                        qualified(token),
                        accept(OPEN_PAR) ? closed(separated(SEMICOLON, () -> tracked(pipe(true)))) : List.of());
            default -> throw new IllegalArgumentException("is not a usable jq expression: modules are not available");
        };
    }

    private Expression field(Expression target) {
        if (peek() == IDENTIFIER_AFTER_DOT) {
            return new IdentifierFieldAccess(target, next().image, accept(QUESTION));
        }
        boolean quoted = peek() == QUOTE || peek() == ATSIGN;
        return quoted ? new StringFieldAccess(target, primary(), accept(QUESTION)) : target;
    }

    private Expression bracket(Expression target) {
        if (accept(CLOSE_BRACKET)) {
            return tracked(new BracketExtractFieldAccess(target, accept(QUESTION)));
        }
        Expression start = peek() == COLON ? constant(NullNode.getInstance()) : pipe(true);
        if (!accept(COLON)) {
            return Operators.index(target, closed(start), accept(QUESTION));
        }
        Expression end = peek() == CLOSE_BRACKET ? constant(NullNode.getInstance()) : pipe(true);
        return making(new BracketFieldAccess(target, start, closed(end), accept(QUESTION)));
    }

    private Expression string(@Nullable Expression format) {
        StringBuilder text = new StringBuilder();
        List<Pair<Integer, Expression>> parts = new ArrayList<>();
        for (Token token = next(); token.kind != ENDQUOTE; token = next()) {
            switch (token.kind) {
                case OPEN_INTERP -> parts.add(Pair.of(text.length(), printed(closed(pipe(true)))));
                case VISIBLE_CHAR -> text.append(token.image);
                default -> text.append(Json.tree('"' + token.image + '"').textValue());
            }
        }
        return parts.isEmpty()
                ? constant(TextNode.valueOf(text.toString()))
                : making(new StringInterpolation(text.toString(), parts, format));
    }

    private FieldConstruction member() {
        if (accept(DOLLAR)) {
            return new IdentifierKeyFieldConstruction(tokens.getToken(1).image, valueOf(next().image));
        }
        return peek() == OPEN_PAR
                ? new JsonQueryKeyFieldConstruction(closed(key()), pipe(false))
                : new StringKeyFieldConstruction(key(), accept(COLON) ? pipe(false) : null);
    }

    private Expression key() {
        boolean computed = peek() == OPEN_PAR || peek() == QUOTE || peek() == ATSIGN;
        return computed ? primary() : constant(TextNode.valueOf(next().image));
    }

    /** Raising an error can be slow, and it keeps its value both as such and as text, so each caught one is counted. */
    private static Expression attempt(Expression body, Expression handler) {
        Expression error = printed(making(new ThisObject()));
        return new TryCatch(
                body, new PipedQuery(List.of(new TransformPipeComponent(error), new TransformPipeComponent(handler))));
    }

    private Expression fold(boolean isReduce) {
        Expression items = closed(term());
        List<String> variables = new ArrayList<>();
        PatternMatcher pattern = closed(pattern(variables));
        Expression initial = closed(pipe(true));
        Set<String> outer = define(variables);
        Expression update = pipe(true);
        Expression extract = next().kind == SEMICOLON ? closed(pipe(true)) : null;
        defined = outer;
        return framed(frame -> isReduce
                ? new ReduceExpression(pattern, initial, updating(update, frame), inspected(items, frame::track))
                : new ForeachExpression(
                        pattern, initial, updating(update, frame), extract, inspected(items, frame::track)));
    }

    private PatternMatcher pattern(List<String> variables) {
        if (accept(OPEN_BRACKET)) {
            return closed(new ArrayMatcher(separated(COMMA, () -> pattern(variables))));
        }
        if (!accept(OPEN_BRACE)) {
            String name = variable();
            variables.add("$" + name);
            return new ValueMatcher(name);
        }
        List<ObjectMatcher.FieldMatcher> fields = new ArrayList<>();
        do {
            // {$a} is read as {a: $a}, because the library's own form gives Java's null for a missing field.
            boolean named = peek() == DOLLAR;
            Expression key = named ? constant(TextNode.valueOf(tokens.getToken(2).image)) : key();
            if (named) {
                fields.add(new ObjectMatcher.FieldMatcher(false, key, pattern(variables)));
            }
            if (accept(COLON)) {
                fields.add(new ObjectMatcher.FieldMatcher(false, key, pattern(variables)));
            }
        } while (accept(COMMA));
        return closed(new ObjectMatcher(fields));
    }

    private Expression definition() {
        String name = next().image;
        List<String> parameters = accept(OPEN_PAR)
                ? closed(separated(SEMICOLON, () -> (accept(DOLLAR) ? "$" : "") + next().image))
                : List.of();
        defined.add(name + "/" + parameters.size());
        Set<String> outer = define(parameters.stream()
                .map(parameter -> parameter.startsWith("$") ? parameter : parameter + "/0")
                .toList());
        Expression definition = new FunctionDefinition(name, closed(parameters), closed(pipe(true)));
        defined = outer;
        return definition;
    }

    private Expression call(String name, List<Expression> arguments) {
        return Guards.timed(new FunctionCall(null, known("", name, "/" + arguments.size()), arguments, VERSION));
    }

    private Expression valueOf(String variable) {
        return new VariableAccess(null, known("$", variable, ""));
    }

    private String qualified(Token name) {
        return accept(DOUBLE_COLON) ? name.image + "::" + next().image : name.image;
    }

    private String variable() {
        next();
        return next().image;
    }

    private String known(String prefix, String name, String suffix) {
        String whole = prefix + name + suffix;
        if (!defined.contains(whole) && !predefined.test(whole)) {
            throw new IllegalArgumentException("is not a usable jq expression: " + whole + " is not defined");
        }
        return name;
    }

    /** Starts a scope with more names, and gives the outer one. */
    private Set<String> define(List<String> names) {
        Set<String> outer = defined;
        defined = new HashSet<>(outer);
        defined.addAll(names);
        return outer;
    }

    private <T> List<T> separated(int separator, Supplier<T> item) {
        List<T> items = new ArrayList<>();
        do {
            items.add(item.get());
        } while (accept(separator));
        return items;
    }

    /** Skips the bracket, keyword or punctuation that has to follow what was just read. */
    private <T> T closed(T read) {
        next();
        return read;
    }

    private boolean accept(int kind) {
        return peek() == kind && next() != null;
    }

    private int peek() {
        return tokens.getToken(1).kind;
    }

    private Token next() {
        return tokens.getNextToken();
    }
}
