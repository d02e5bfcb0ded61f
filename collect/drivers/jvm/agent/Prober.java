package culprit.agent;

import static org.objectweb.asm.Opcodes.ACC_BRIDGE;
import static org.objectweb.asm.Opcodes.ACC_ENUM;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Adds probes to the methods of a class. It adds no member, which reflection would see. */
final class Prober {
    private final Request.Source source;
    private final boolean countsLoops;
    private final boolean passesOver;
    private final Set<String> spared = new HashSet<>();

    Prober(Request.Source source, boolean countsLoops, boolean passesOver) {
        this.source = source;
        this.countsLoops = countsLoops;
        this.passesOver = passesOver;
    }

    /** Leaves a method alone from now on. */
    void spare(MethodTooLargeException problem) {
        if (!spared.add(problem.getMethodName() + problem.getDescriptor())) {
            throw problem;
        }
        Log.warn(problem.getClassName().replace('/', '.') + "." + problem.getMethodName()
                 + " is too large to take probes, so its lines are not ranked");
    }

    void probe(ClassNode node) {
        Map<String, MethodNode> lambdaOwners = findLambdaOwners(node);
        Map<String, Integer> labelCounts = new HashMap<>();
        for (MethodNode method : node.methods) {
            if (method.instructions.size() == 0 || spared.contains(method.name + method.desc)) {
                continue;
            }
            MethodNode owner = method;
            for (int depth = 0; isLambda(owner.name) && depth < node.methods.size(); depth++) {
                owner = lambdaOwners.getOrDefault(owner.name, owner);
            }
            // A lambda that an initializer makes may run long after that has.
            String function = nameOf(node, owner.name.equals("<clinit>") ? method : owner);
            MethodProber prober = new MethodProber(method, source.path, function, labelCounts);
            if (!isGenerated(node, method)) {
                prober.addProbes(source.criteria);
            }
            if (countsLoops) {
                prober.countLoops();
            }
            if (passesOver && isCalledByFramework(method)) {
                prober.callFirst("passOver");
            }
        }
    }

    private static boolean isLambda(String name) {
        return name.startsWith("lambda$");
    }

    private static Map<String, MethodNode> findLambdaOwners(ClassNode node) {
        Map<String, MethodNode> owners = new HashMap<>();
        for (MethodNode method : node.methods) {
            for (AbstractInsnNode at = method.instructions.getFirst(); at != null;
                 at = at.getNext()) {
                if (!(at instanceof InvokeDynamicInsnNode) || method.name.startsWith("$")) {
                    continue;
                }
                for (Object argument : ((InvokeDynamicInsnNode) at).bsmArgs) {
                    if (argument instanceof Handle && isLambda(((Handle) argument).getName())) {
                        owners.put(((Handle) argument).getName(), method);
                    }
                }
            }
        }
        return owners;
    }

    private static String simpleName(String name, char separator) {
        return name.substring(name.lastIndexOf(separator) + 1);
    }

    /** Such as Option.getValue(int). */
    private static String nameOf(ClassNode node, MethodNode method) {
        StringBuilder name = new StringBuilder(simpleName(node.name, '/'));
        name.append('.').append(method.name).append('(');
        Type[] types = Type.getArgumentTypes(method.desc);
        for (int i = 0; i < types.length; i++) {
            name.append(i == 0 ? "" : ",").append(simpleName(types[i].getClassName(), '.'));
        }
        return name.append(')').toString();
    }

    /** The compiler gives its own methods the line of their class. */
    private static boolean isGenerated(ClassNode node, MethodNode method) {
        boolean isOfEnum = (node.access & ACC_ENUM) != 0 && (method.access & ACC_STATIC) != 0
            && (method.name.equals("values") || method.name.equals("valueOf"))
            && method.desc.matches("\\((Ljava/lang/String;\\)|\\)\\[)L.*");
        return isOfEnum || (node.access & ACC_SYNTHETIC) != 0
            || ((method.access & (ACC_SYNTHETIC | ACC_BRIDGE)) != 0 && !isLambda(method.name));
    }

    private static boolean isCalledByFramework(MethodNode method) {
        return !method.name.startsWith("<") && method.desc.endsWith(")V")
            && (method.visibleAnnotations != null || method.name.startsWith("test")
                || method.name.equals("setUp") || method.name.equals("tearDown"));
    }
}
