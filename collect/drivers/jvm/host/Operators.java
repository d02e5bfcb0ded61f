package culprit.host;

import com.sun.source.tree.AnnotationTree;
import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.BlockTree;
import com.sun.source.tree.BreakTree;
import com.sun.source.tree.CaseTree;
import com.sun.source.tree.CompoundAssignmentTree;
import com.sun.source.tree.ConditionalExpressionTree;
import com.sun.source.tree.ContinueTree;
import com.sun.source.tree.ExpressionStatementTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.ForLoopTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.IfTree;
import com.sun.source.tree.ImportTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.ReturnTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.UnaryTree;
import com.sun.source.tree.VariableTree;
import com.sun.source.tree.WhileLoopTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import java.util.Arrays;
import java.util.List;

/** The mutation operators of docs/mutation.md, on a file whose types are known. */
final class Operators extends TreePathScanner<Void, Void> {
    static final String FORCE = "force";

    /** For a statement that is left out. It has code, so its line still runs and can be found. */
    private static final String NOTHING = "\"\".isEmpty();";

    /** An operator, and the signs that it puts in each other's place. */
    private static final String[] FAMILIES = {
        "LOR < <= > >= == !=", "LOR && ||",      "LCO ++ --",           "LCO += -=", "LCO + -",
        "arithmetic * / %",    "arithmetic & |", "arithmetic << >> >>>"};

    private final Proposals proposals;
    private final Names names;

    Operators(JavacTask task, Proposals proposals) {
        this.proposals = proposals;
        names = new Names(task);
    }

    private TreePath child(Tree tree) {
        return new TreePath(getCurrentPath(), tree);
    }

    private Tree parent() {
        return getCurrentPath().getParentPath().getLeaf();
    }

    private void replace(String operator, String replacement) {
        proposals.replace(operator, getCurrentPath(), replacement);
    }

    /** Labels must be constants, and no test runs the rest. */
    @Override
    public Void scan(Tree tree, Void unused) {
        boolean isLabel =
            getCurrentPath().getLeaf() instanceof CaseTree && !(tree instanceof StatementTree);
        if (tree == null || proposals.end(tree) < 0 || isLabel || tree instanceof AnnotationTree
            || tree instanceof ImportTree) {
            return null;
        }
        return super.scan(tree, unused);
    }

    /** The sign is the text between two places, less white space. */
    private void swapSign(int from, int to, boolean isOfNumbers) {
        String between = proposals.text(from, to);
        String sign = between.trim();
        int start = from + between.indexOf(sign);
        for (String family : FAMILIES) {
            List<String> words = Arrays.asList(family.split(" "));
            for (int i = 1; words.indexOf(sign) > 0 && i < words.size(); i++) {
                String other = words.get(i);
                if (isOfNumbers || (sign + other).matches("(==|!=){2}|[&|]+")) {
                    boolean needsSpace =
                        start + sign.length() == to && proposals.text(to, to + 1).matches("[-+]");
                    proposals.propose(words.get(0), getCurrentPath(), start, start + sign.length(),
                                      needsSpace ? other + " " : other);
                }
            }
        }
    }

    private void swapSign(Tree left, Tree right) {
        if (proposals.end(left) > 0 && proposals.end(right) > 0) {
            swapSign(proposals.end(left), proposals.start(right),
                     names.isNumber(child(left)) && names.isNumber(child(right)));
        }
    }

    @Override
    public Void visitBinary(BinaryTree tree, Void unused) {
        swapSign(tree.getLeftOperand(), tree.getRightOperand());
        if (tree.getKind() == Tree.Kind.CONDITIONAL_AND
            || tree.getKind() == Tree.Kind.CONDITIONAL_OR) {
            for (ExpressionTree side :
                 Arrays.asList(tree.getLeftOperand(), tree.getRightOperand())) {
                replace("MCO", proposals.text(side));
                force(side, true);
            }
        }
        return super.visitBinary(tree, unused);
    }

    @Override
    public Void visitCompoundAssignment(CompoundAssignmentTree tree, Void unused) {
        swapSign(tree.getVariable(), tree.getExpression());
        return super.visitCompoundAssignment(tree, unused);
    }

    @Override
    public Void visitUnary(UnaryTree tree, Void unused) {
        Tree operand = tree.getExpression();
        if (tree.getKind() == Tree.Kind.LOGICAL_COMPLEMENT) {
            replace("LOR", proposals.text(operand));
        } else if (tree.getKind().name().startsWith("PREFIX")) {
            swapSign(proposals.start(tree), proposals.start(operand), true);
        } else if (tree.getKind().name().startsWith("POSTFIX")) {
            swapSign(proposals.end(operand), proposals.end(tree), true);
        }
        return super.visitUnary(tree, unused);
    }

    @Override
    public Void visitLiteral(LiteralTree tree, Void unused) {
        Object value = tree.getValue();
        if (value instanceof Boolean) {
            replace("LCO", String.valueOf(!(Boolean) value));
        } else if (value instanceof Integer && proposals.text(tree).equals(value.toString())) {
            for (int other : new int[] {(Integer) value + 1, (Integer) value - 1}) {
                replace("LCO", other < 0 ? "(" + other + ")" : String.valueOf(other));
            }
        } else if (value instanceof Number || value instanceof Character) {
            String cast = value instanceof Character ? "(char) " : "";
            replace("LCO", "(" + cast + "(" + proposals.text(tree) + " + 1))");
            replace("LCO", "(" + cast + "(" + proposals.text(tree) + " - 1))");
        }
        return null;
    }

    @Override
    public Void visitIdentifier(IdentifierTree tree, Void unused) {
        for (String other : names.otherVariables(getCurrentPath(), proposals.alternatives())) {
            replace("VRO", other);
        }
        return null;
    }

    private void mutateArguments(List<? extends ExpressionTree> arguments) {
        for (int i = 0; i < arguments.size(); i++) {
            TreePath first = child(arguments.get(i));
            arguments.stream()
                .skip(i + 1)
                .filter(second -> names.haveOneType(first, child(second)))
                .limit(1)
                .forEach(
                    second -> proposals.exchange("AOI", getCurrentPath(), first.getLeaf(), second));
            makeNull(arguments.get(i));
        }
    }

    @Override
    public Void visitMethodInvocation(MethodInvocationTree tree, Void unused) {
        TreePath called = child(tree.getMethodSelect());
        int end = proposals.end(called.getLeaf());
        for (String other : names.otherMethods(called, proposals.alternatives())) {
            proposals.propose("MNR", called, end - names.nameOf(called).length(), end, other);
        }
        mutateArguments(tree.getArguments());
        return super.visitMethodInvocation(tree, unused);
    }

    @Override
    public Void visitNewClass(NewClassTree tree, Void unused) {
        mutateArguments(tree.getArguments());
        return super.visitNewClass(tree, unused);
    }

    private void makeNull(ExpressionTree tree) {
        if (tree != null && proposals.end(tree) > 0 && names.isReference(child(tree))) {
            proposals.replace("NRO", child(tree), "null");
        }
    }

    @Override
    public Void visitAssignment(AssignmentTree tree, Void unused) {
        makeNull(tree.getExpression());
        return super.visitAssignment(tree, unused);
    }

    @Override
    public Void visitVariable(VariableTree tree, Void unused) {
        if (names.isEnumConstant(getCurrentPath())) {
            return null;
        }
        makeNull(tree.getInitializer());
        return scan(tree.getInitializer(), unused);
    }

    /** A loop whose condition is a constant may leave code unreachable, which does not compile. */
    private void force(ExpressionTree condition, boolean isChoice) {
        if (condition == null) {
            return;
        }
        TreePath path = child(condition);
        if (condition instanceof ParenthesizedTree) {
            path = new TreePath(path, ((ParenthesizedTree) condition).getExpression());
        }
        proposals.replace(FORCE, path, "!(" + proposals.text(path.getLeaf()) + ")");
        proposals.replace(FORCE, path, isChoice ? "false" : "Boolean.FALSE");
        if (isChoice) {
            proposals.replace(FORCE, path, "true");
        }
    }

    @Override
    public Void visitIf(IfTree tree, Void unused) {
        force(tree.getCondition(), true);
        moveBrace(tree.getElseStatement() == null ? tree.getThenStatement()
                                                  : tree.getElseStatement());
        return super.visitIf(tree, unused);
    }

    @Override
    public Void visitConditionalExpression(ConditionalExpressionTree tree, Void unused) {
        force(tree.getCondition(), true);
        return super.visitConditionalExpression(tree, unused);
    }

    @Override
    public Void visitWhileLoop(WhileLoopTree tree, Void unused) {
        force(tree.getCondition(), false);
        moveBrace(tree.getStatement());
        return super.visitWhileLoop(tree, unused);
    }

    @Override
    public Void visitForLoop(ForLoopTree tree, Void unused) {
        force(tree.getCondition(), false);
        moveBrace(tree.getStatement());
        return super.visitForLoop(tree, unused);
    }

    /** Not a call of this() or super(), which must stay first. */
    private boolean isPlain(Tree tree) {
        return tree instanceof ExpressionStatementTree && proposals.end(tree) > 0
            && proposals.text(tree).endsWith(";")
            && !proposals.text(tree).matches("(?s)(this|super)\\s*\\(.*");
    }

    /** The closing brace comes one statement too soon. */
    private void moveBrace(StatementTree body) {
        List<? extends StatementTree> all =
            body instanceof BlockTree ? ((BlockTree) body).getStatements() : null;
        if (all != null && all.size() > 1 && isPlain(all.get(all.size() - 1))
            && parent() instanceof BlockTree) {
            int start = proposals.start(all.get(all.size() - 1));
            int end = proposals.end(body);
            proposals.propose("CFD", getCurrentPath(), start, end,
                              "} " + proposals.text(start, end - 1));
        }
    }

    @Override
    public Void visitBlock(BlockTree tree, Void unused) {
        List<? extends StatementTree> all = tree.getStatements();
        for (int i = 0; i + 1 < all.size(); i++) {
            if (isPlain(all.get(i)) && isPlain(all.get(i + 1))) {
                proposals.exchange("SSO", child(all.get(i)), all.get(i), all.get(i + 1));
            }
        }
        return super.visitBlock(tree, unused);
    }

    @Override
    public Void visitExpressionStatement(ExpressionStatementTree tree, Void unused) {
        Tree expression = tree.getExpression();
        boolean isCall =
            expression instanceof MethodInvocationTree || expression instanceof NewClassTree;
        boolean isInHead =
            parent() instanceof ForLoopTree && ((ForLoopTree) parent()).getStatement() != tree;
        boolean isNeeded = expression instanceof AssignmentTree
            && names.isFinal(
                new TreePath(child(expression), ((AssignmentTree) expression).getVariable()));
        if (isPlain(tree) && !isInHead && !isNeeded) {
            replace(isCall ? FORCE : "LCO", NOTHING);
        }
        return super.visitExpressionStatement(tree, unused);
    }

    private boolean isInLoop() {
        for (Tree around : getCurrentPath()) {
            if (around.getKind().name().endsWith("_LOOP")) {
                return true;
            }
            if (around instanceof MethodTree || around instanceof LambdaExpressionTree) {
                break;
            }
        }
        return false;
    }

    @Override
    public Void visitBreak(BreakTree tree, Void unused) {
        replace("CFD", NOTHING);
        if (tree.getLabel() == null && isInLoop()) {
            replace("CFD", "continue;");
        }
        return null;
    }

    @Override
    public Void visitContinue(ContinueTree tree, Void unused) {
        replace("CFD", NOTHING);
        replace("CFD", "break;");
        return null;
    }

    /** Only a return that has other code after it can be left out. */
    private boolean isFollowed() {
        Tree inner = getCurrentPath().getLeaf();
        for (Tree around : getCurrentPath().getParentPath()) {
            if (around instanceof MethodTree || around instanceof LambdaExpressionTree) {
                return false;
            }
            List<?> all = around instanceof BlockTree ? ((BlockTree) around).getStatements() : null;
            if (all != null && all.get(all.size() - 1) != inner) {
                return true;
            }
            inner = around;
        }
        return false;
    }

    @Override
    public Void visitReturn(ReturnTree tree, Void unused) {
        if (isFollowed()) {
            replace("CFD", NOTHING);
        }
        makeNull(tree.getExpression());
        return super.visitReturn(tree, unused);
    }
}
