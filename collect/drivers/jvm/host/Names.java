package culprit.host;

import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.BlockTree;
import com.sun.source.tree.CatchTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.EnhancedForLoopTree;
import com.sun.source.tree.ForLoopTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Types;

/** What javac knows of the names and types at a place, and which other names would fit there. */
final class Names {
    private final Trees trees;
    private final Types types;

    Names(JavacTask task) {
        trees = Trees.instance(task);
        types = task.getTypes();
    }

    private TypeKind kindOf(TreePath path) {
        TypeMirror type = trees.getTypeMirror(path);
        return type == null ? TypeKind.NONE : type.getKind();
    }

    boolean isNumber(TreePath path) {
        return kindOf(path).isPrimitive() && kindOf(path) != TypeKind.BOOLEAN;
    }

    boolean isReference(TreePath path) {
        TypeKind kind = kindOf(path);
        return kind == TypeKind.DECLARED || kind == TypeKind.ARRAY || kind == TypeKind.TYPEVAR;
    }

    boolean haveOneType(TreePath first, TreePath second) {
        return (kindOf(first).isPrimitive() || isReference(first))
            && kindOf(first) == kindOf(second)
            && types.isSameType(trees.getTypeMirror(first), trees.getTypeMirror(second));
    }

    private static boolean has(Element element, Modifier modifier) {
        return element != null && element.getModifiers().contains(modifier);
    }

    boolean isFinal(TreePath path) {
        return has(trees.getElement(path), Modifier.FINAL);
    }

    boolean isEnumConstant(TreePath path) {
        Element element = trees.getElement(path);
        return element != null && element.getKind() == ElementKind.ENUM_CONSTANT;
    }

    String nameOf(TreePath path) {
        return trees.getElement(path).getSimpleName().toString();
    }

    /** The declarations of a tree that its part `inner` sees, the nearest last. */
    private static List<? extends Tree> declaredBefore(Tree around, Tree inner) {
        if (around instanceof BlockTree) {
            List<? extends Tree> all = ((BlockTree) around).getStatements();
            return all.subList(0, all.indexOf(inner));
        } else if (around instanceof ClassTree) {
            List<? extends Tree> all = ((ClassTree) around).getMembers();
            return inner instanceof MethodTree ? all
                                               : all.subList(0, Math.max(all.indexOf(inner), 0));
        } else if (around instanceof MethodTree) {
            return ((MethodTree) around).getParameters();
        } else if (around instanceof LambdaExpressionTree) {
            return ((LambdaExpressionTree) around).getParameters();
        } else if (around instanceof CatchTree) {
            return Collections.singletonList(((CatchTree) around).getParameter());
        } else if (around instanceof ForLoopTree
                   && !((ForLoopTree) around).getInitializer().contains(inner)) {
            return ((ForLoopTree) around).getInitializer();
        } else if (around instanceof EnhancedForLoopTree
                   && ((EnhancedForLoopTree) around).getStatement() == inner) {
            return Collections.singletonList(((EnhancedForLoopTree) around).getVariable());
        }
        return Collections.emptyList();
    }

    private boolean isInStaticCode(TreePath path) {
        TreePath member = path;
        while (!(member.getParentPath().getLeaf() instanceof ClassTree)) {
            member = member.getParentPath();
        }
        return member.getLeaf() instanceof BlockTree
            ? ((BlockTree) member.getLeaf()).isStatic()
            : has(trees.getElement(member), Modifier.STATIC);
    }

    /** The nearest variables in sight that have the type of this one. */
    List<String> otherVariables(TreePath use, int most) {
        Element used = trees.getElement(use);
        Tree parent = use.getParentPath().getLeaf();
        boolean isAssigned = parent instanceof AssignmentTree
            && ((AssignmentTree) parent).getVariable() == use.getLeaf();
        List<String> found = new ArrayList<>();
        if (!(used instanceof VariableElement) || nameOf(use).matches("this|super")
            || (isAssigned && isFinal(use))) {
            return found;
        }
        Set<String> hidden = new HashSet<>(Collections.singleton(nameOf(use)));
        for (TreePath inner = use; !(inner.getLeaf() instanceof ClassTree);
             inner = inner.getParentPath()) {
            List<? extends Tree> declared =
                declaredBefore(inner.getParentPath().getLeaf(), inner.getLeaf());
            for (int i = declared.size() - 1; i >= 0 && found.size() < most; i--) {
                if (!(declared.get(i) instanceof VariableTree)) {
                    continue;
                }
                TreePath path = new TreePath(inner.getParentPath(), declared.get(i));
                Element other = trees.getElement(path);
                boolean isOutOfReach = other.getKind().isField() && !has(other, Modifier.STATIC)
                    && isInStaticCode(use);
                if (hidden.add(nameOf(path)) && types.isSameType(other.asType(), used.asType())
                    && !isOutOfReach && !(isAssigned && isFinal(path))) {
                    found.add(nameOf(path));
                }
            }
        }
        return found;
    }

    private static boolean haveOneSignature(ExecutableElement first, ExecutableElement second) {
        return first.asType().toString().equals(second.asType().toString())
            && first.getThrownTypes().toString().equals(second.getThrownTypes().toString())
            && has(first, Modifier.STATIC) == has(second, Modifier.STATIC);
    }

    /** Other methods of its class with the signature of this one, and no less visible. */
    List<String> otherMethods(TreePath use, int most) {
        Element used = trees.getElement(use);
        if (used == null || used.getKind() != ElementKind.METHOD) {
            return Collections.emptyList();
        }
        boolean isOwn = trees.getTree(used) != null;
        Set<String> avoided = new HashSet<>(Collections.singleton(nameOf(use)));
        for (Tree around : use) {
            if (around instanceof MethodTree) {
                avoided.add(((MethodTree) around).getName().toString());
            }
        }
        return ElementFilter.methodsIn(used.getEnclosingElement().getEnclosedElements())
            .stream()
            .filter(other -> haveOneSignature(other, (ExecutableElement) used))
            .filter(other -> isOwn || has(other, Modifier.PUBLIC))
            .map(other -> other.getSimpleName().toString())
            .filter(avoided::add)
            .limit(most)
            .collect(Collectors.toList());
    }
}
