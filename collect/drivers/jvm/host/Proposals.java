package culprit.host;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.DoWhileLoopTree;
import com.sun.source.tree.EnhancedForLoopTree;
import com.sun.source.tree.ForLoopTree;
import com.sun.source.tree.IfTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.SwitchTree;
import com.sun.source.tree.SynchronizedTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.WhileLoopTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import culprit.agent.Log;
import java.util.HashSet;
import java.util.Set;

/** The text of one file, and the changes to it that the operators have proposed. */
final class Proposals {
    private final CompilationUnitTree unit;
    private final SourcePositions positions;
    private final SourceText source;
    private final Set<String> operators;
    private final Set<String> seen = new HashSet<>();
    private final StringBuilder records = new StringBuilder();

    Proposals(JavacTask task, CompilationUnitTree unit, SourceText source, Set<String> operators) {
        this.unit = unit;
        this.positions = Trees.instance(task).getSourcePositions();
        this.source = source;
        this.operators = operators;
    }

    String records() {
        return records.toString();
    }

    /** A name is replaced by at most this many others. A search for repairs needs more. */
    int alternatives() {
        return operators.contains(Operators.FORCE) ? 4 : 2;
    }

    int start(Tree tree) {
        return (int) positions.getStartPosition(unit, tree);
    }

    /** Negative for what the compiler has added, such as a default constructor. */
    int end(Tree tree) {
        return (int) positions.getEndPosition(unit, tree);
    }

    String text(int start, int end) {
        return source.text.substring(start, end);
    }

    String text(Tree tree) {
        return text(start(tree), end(tree));
    }

    private static int countBreaks(String text) {
        return (int) text.chars().filter(character -> character == '\n').count();
    }

    void replace(String operator, TreePath path, String replacement) {
        propose(operator, path, start(path.getLeaf()), end(path.getLeaf()), replacement);
    }

    /** Swaps two trees that each lie on one line. */
    void exchange(String operator, TreePath path, Tree first, Tree second) {
        if (end(first) > 0 && countBreaks(text(first) + text(second)) == 0) {
            propose(operator, path, start(first), end(second),
                    text(second) + text(end(first), start(second)) + text(first));
        }
    }

    /** Every line must stay where it is, so a shorter replacement is made up with line breaks. */
    void propose(String operator, TreePath path, int start, int end, String replacement) {
        if (!operators.contains(operator) || replacement.equals(text(start, end))
            || !seen.add(start + " " + end + " " + replacement)) {
            return;
        }
        StringBuilder padded = new StringBuilder(replacement);
        if (Character.isJavaIdentifierPart(source.text.charAt(start - 1))
            && Character.isJavaIdentifierPart(replacement.charAt(0))) {
            padded.insert(0, ' '); // or return(x) would become returnnull
        }
        for (int i = countBreaks(replacement); i < countBreaks(text(start, end)); i++) {
            padded.append('\n');
        }
        TreePath around = path;
        while (!(around.getLeaf() instanceof StatementTree)) {
            around = around.getParentPath();
        }
        Tree statement = around.getLeaf();
        Tree head = headOf(statement);
        int from = statement instanceof DoWhileLoopTree ? start(head) : start(statement);
        Log.putRecord(records, "mutation", operator, source.byteOffset(start),
                      source.byteOffset(end), source.byteOffset(Math.min(from, start)),
                      source.byteOffset(end(head)), padded);
    }

    /** The part of a statement that ends what runs whenever it is reached. */
    private static Tree headOf(Tree statement) {
        switch (statement.getKind()) {
        case IF:
            return ((IfTree) statement).getCondition();
        case WHILE_LOOP:
            return ((WhileLoopTree) statement).getCondition();
        case DO_WHILE_LOOP:
            return ((DoWhileLoopTree) statement).getCondition();
        case FOR_LOOP:
            Tree condition = ((ForLoopTree) statement).getCondition();
            return condition == null ? statement : condition;
        case ENHANCED_FOR_LOOP:
            return ((EnhancedForLoopTree) statement).getExpression();
        case SWITCH:
            return ((SwitchTree) statement).getExpression();
        case SYNCHRONIZED:
            return ((SynchronizedTree) statement).getExpression();
        default:
            return statement;
        }
    }
}
