package dev.forebay.jq;

import net.thisptr.jackson.jq.Expression;
import net.thisptr.jackson.jq.internal.operators.BinaryOperator;
import net.thisptr.jackson.jq.internal.tree.ArrayConstruction;
import net.thisptr.jackson.jq.internal.tree.AssignPipeComponent;
import net.thisptr.jackson.jq.internal.tree.ForeachExpression;
import net.thisptr.jackson.jq.internal.tree.FunctionCall;
import net.thisptr.jackson.jq.internal.tree.NegativeExpression;
import net.thisptr.jackson.jq.internal.tree.ObjectConstruction;
import net.thisptr.jackson.jq.internal.tree.RecursionOperator;
import net.thisptr.jackson.jq.internal.tree.ReduceExpression;
import net.thisptr.jackson.jq.internal.tree.StringInterpolation;
import net.thisptr.jackson.jq.internal.tree.ThisObject;
import net.thisptr.jackson.jq.internal.tree.TryCatch;
import net.thisptr.jackson.jq.internal.tree.VariableAccess;
import net.thisptr.jackson.jq.internal.tree.binaryop.SimpleBinaryOperatorExpression;
import net.thisptr.jackson.jq.internal.tree.binaryop.assignment.Assignment;
import net.thisptr.jackson.jq.internal.tree.binaryop.assignment.ComplexAssignment;
import net.thisptr.jackson.jq.internal.tree.binaryop.assignment.UpdateAssignment;
import net.thisptr.jackson.jq.internal.tree.fieldaccess.BracketExtractFieldAccess;
import net.thisptr.jackson.jq.internal.tree.fieldaccess.BracketFieldAccess;
import net.thisptr.jackson.jq.internal.tree.literal.DoubleLiteral;
import net.thisptr.jackson.jq.internal.tree.literal.ValueLiteral;

/** Puts the right one of the {@link Guards} around each node of a parsed expression. */
final class Rewriter {
    private Rewriter() {}

    static Expression guard(Expression parsed) {
        return (Expression) rewrite(parsed);
    }

    private static Object rewrite(Object node) {
        Tree.replaceParts(node, Rewriter::rewrite);
        guardOperands(node);
        return node instanceof Expression expression ? guardResults(expression) : node;
    }

    private static void guardOperands(Object node) {
        if (node instanceof ArrayConstruction) {
            Tree.wrap(node, "q", elements -> Guards.collected(elements, Sizes.PER_ELEMENT));
        } else if (isFold(node)) {
            Tree.wrap(node, "iterExpr", items -> Guards.bound(items, true));
            Tree.wrap(node, node instanceof ReduceExpression ? "reduceExpr" : "updateExpr", Guards::updating);
        } else if (node instanceof AssignPipeComponent) {
            Tree.wrap(node, "expr", source -> Guards.bound(source, false));
        } else if (node instanceof FunctionCall) {
            Tree.wrap(node, "args", argument -> Guards.bound(argument, false));
        } else if (node instanceof StringInterpolation) {
            Tree.wrap(node, "interpolations", Guards::printed);
        } else if (node instanceof TryCatch) {
            Tree.wrap(node, "tryExpr", Guards::tried);
            Tree.wrap(node, "catchExpr", Guards::catching);
        } else if (isAssignment(node)) {
            Tree.wrap(node, "lhs", Paths::assigned);
        }
        if (node instanceof UpdateAssignment) {
            Tree.wrap(node, "rhs", update -> Guards.collected(update, Sizes.PER_ELEMENT));
        }
        if ((node instanceof SimpleBinaryOperatorExpression || node instanceof ComplexAssignment)
                && Tree.get(node, "operator") instanceof BinaryOperator operator) {
            Tree.set(node, "operator", new GuardedOperator(operator, node instanceof ComplexAssignment));
        }
    }

    private static Expression guardResults(Expression node) {
        if (node instanceof DoubleLiteral number) {
            return Guards.constant(Numbers.plain(number.value()));
        }
        if (node instanceof ValueLiteral || node instanceof ThisObject) {
            return node;
        }
        if (node instanceof VariableAccess) {
            return Guards.variable(node);
        }
        if (node instanceof BracketExtractFieldAccess || node instanceof RecursionOperator) {
            return Guards.iterating(node);
        }
        if (node instanceof BracketFieldAccess) {
            return Boolean.TRUE.equals(Tree.get(node, "isRange")) ? Guards.producing(node) : Paths.indexing(node);
        }
        if (node instanceof ArrayConstruction || node instanceof ObjectConstruction) {
            return Guards.constructing(node);
        }
        if (node instanceof SimpleBinaryOperatorExpression
                || node instanceof NegativeExpression
                || node instanceof StringInterpolation
                || isAssignment(node)) {
            return Guards.producing(node);
        }
        return isFold(node) ? Guards.folding(node) : Guards.stepping(node);
    }

    private static boolean isFold(Object node) {
        return node instanceof ReduceExpression || node instanceof ForeachExpression;
    }

    private static boolean isAssignment(Object node) {
        return node instanceof Assignment || node instanceof UpdateAssignment || node instanceof ComplexAssignment;
    }
}
