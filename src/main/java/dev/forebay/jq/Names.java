package dev.forebay.jq;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import net.thisptr.jackson.jq.internal.tree.AssignPipeComponent;
import net.thisptr.jackson.jq.internal.tree.BreakExpression;
import net.thisptr.jackson.jq.internal.tree.ForeachExpression;
import net.thisptr.jackson.jq.internal.tree.FormattingFilter;
import net.thisptr.jackson.jq.internal.tree.FunctionCall;
import net.thisptr.jackson.jq.internal.tree.FunctionDefinition;
import net.thisptr.jackson.jq.internal.tree.LabelPipeComponent;
import net.thisptr.jackson.jq.internal.tree.PipedQuery;
import net.thisptr.jackson.jq.internal.tree.ReduceExpression;
import net.thisptr.jackson.jq.internal.tree.TopLevelExpression;
import net.thisptr.jackson.jq.internal.tree.VariableAccess;
import net.thisptr.jackson.jq.internal.tree.VariableKeyFieldConstruction;
import net.thisptr.jackson.jq.internal.tree.literal.StringLiteral;
import net.thisptr.jackson.jq.internal.tree.matcher.matchers.ObjectMatcher;
import net.thisptr.jackson.jq.internal.tree.matcher.matchers.ValueMatcher;
import org.jspecify.annotations.Nullable;

/** Finds unknown functions, variables and labels, which the library notices only when a run reaches them. */
final class Names {
    private final Set<String> known;

    private Names(Set<String> known) {
        this.known = new HashSet<>(known);
    }

    /** Takes names such as {@code map/1} and {@code $type}. Throws an IllegalArgumentException. */
    static void check(Object parsed, Set<String> known) {
        new Names(known).visit(parsed);
    }

    private void visit(@Nullable Object node) {
        if (node instanceof TopLevelExpression) {
            throw unusable("modules are not available");
        } else if (node instanceof FunctionDefinition) {
            visitDefinition(node);
        } else if (node instanceof PipedQuery) {
            visitPipe(node);
        } else if (node instanceof ReduceExpression) {
            visitFold(node, "reduceExpr");
        } else if (node instanceof ForeachExpression) {
            visitFold(node, "updateExpr", "extractExpr");
        } else if (node != null) {
            String used = usedName(node);
            if (used != null && !known.contains(used)) {
                throw unusable(used + " is not defined");
            }
            Tree.parts(node).forEach(this::visit);
        }
    }

    private static @Nullable String usedName(Object node) {
        if (node instanceof FunctionCall) {
            return qualifiedName(node) + "/" + Tree.list(node, "args").size();
        } else if (node instanceof FormattingFilter) {
            return "@" + Tree.text(node, "name") + "/0";
        } else if (node instanceof VariableAccess) {
            return "$" + qualifiedName(node);
        } else if (node instanceof VariableKeyFieldConstruction) {
            return "$" + Tree.text(node, "name");
        }
        return node instanceof BreakExpression ? "label $" + Tree.text(node, "name") : null;
    }

    private static String qualifiedName(Object node) {
        Object module = Tree.get(node, "moduleName");
        return (module == null ? "" : module + "::") + Tree.text(node, "name");
    }

    private void visitDefinition(Object definition) {
        List<?> parameters = Tree.list(definition, "args");
        known.add(Tree.text(definition, "fname") + "/" + parameters.size());
        Names inside = new Names(known);
        parameters.stream()
                .map(String::valueOf)
                .forEach(name -> inside.known.add(name.startsWith("$") ? name : name + "/0"));
        inside.visit(Tree.get(definition, "body"));
    }

    private void visitPipe(Object pipe) {
        Names names = this;
        for (Object stage : Tree.parts(pipe)) {
            names.visit(stage);
            if (stage instanceof AssignPipeComponent assignment) {
                names = new Names(names.known);
                names.bind(assignment.matcher);
            } else if (stage instanceof LabelPipeComponent label) {
                names = new Names(names.known);
                names.known.add("label $" + label.name);
            }
        }
    }

    private void visitFold(Object fold, String... bodies) {
        List.of("initExpr", "iterExpr", "matcher").forEach(part -> visit(Tree.get(fold, part)));
        Names inside = new Names(known);
        inside.bind(Tree.get(fold, "matcher"));
        List.of(bodies).forEach(body -> inside.visit(Tree.get(fold, body)));
    }

    private void bind(@Nullable Object pattern) {
        if (pattern instanceof ValueMatcher) {
            known.add("$" + Tree.text(pattern, "name"));
        } else if (pattern instanceof ObjectMatcher.FieldMatcher) {
            if (Boolean.TRUE.equals(Tree.get(pattern, "dollar"))
                    && Tree.get(pattern, "name") instanceof StringLiteral name) {
                known.add("$" + name.value().asText());
            }
            bind(Tree.get(pattern, "matcher"));
        } else if (pattern != null) {
            Tree.parts(pattern).forEach(this::bind);
        }
    }

    private static IllegalArgumentException unusable(String reason) {
        return new IllegalArgumentException("is not a usable jq expression: " + reason);
    }
}
