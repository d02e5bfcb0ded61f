package culprit.agent;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;

/**
 * Adds probes to one method. Each comes before what it stands for, so a line that throws counts as
 * run. None has a jump, so the method's stack map frames stay valid.
 */
final class MethodProber implements Opcodes {
    private static final String PROBES = "culprit/agent/Probes";
    private static final int PROBE_STACK = 5;

    private final MethodNode method;
    private final Flow flow;
    private final String path;
    private final String function;
    private final Map<String, Integer> labelCounts;

    /** `labelCounts` numbers the probes of each kind and line throughout the class. */
    MethodProber(MethodNode method, String path, String function,
                 Map<String, Integer> labelCounts) {
        this.method = method;
        this.flow = new Flow(method);
        this.path = path;
        this.function = function;
        this.labelCounts = labelCounts;
        method.maxStack += PROBE_STACK;
    }

    void addProbes(String criteria) {
        if (flow.line(flow.size() - 1) == 0) {
            if (!criteria.isEmpty()) {
                Log.warn("some classes were compiled without line numbers, so they are not ranked; "
                         + "take -g:none out of the build");
            }
            return;
        }
        if (criteria.contains("function")) {
            method.instructions.insert(store(declare("function", 0, "")));
        }
        boolean wantsLines = criteria.contains("line");
        boolean wantsTrail = Agent.request().setting("trails") != null;
        boolean wantsBlocks = criteria.contains("block");
        for (int at = 0; at < flow.size(); at++) {
            if (wantsLines && flow.beginsLine(at)) {
                int probe = declare("line", at, "");
                insertAt(at, wantsTrail ? pass(probe) : store(probe));
            }
            if (wantsBlocks && flow.beginsBlock(at)) {
                insertAt(at, store(declare("block", at, nextLabel("block", "block", at))));
            }
        }
        for (String criterion : new String[] {"branch", "predicate"}) {
            if (criteria.contains(criterion)) {
                probeDecisions(criterion);
            }
        }
    }

    void countLoops() {
        for (int at = 0; at < flow.size(); at++) {
            if (flow.at(at) instanceof JumpInsnNode && flow.target(at) <= at) {
                method.instructions.insertBefore(flow.at(at), call("loop", "()V"));
            }
        }
    }

    /** Calls a method of Cases before anything else. */
    void callFirst(String name) {
        method.instructions.insert(
            new MethodInsnNode(INVOKESTATIC, "culprit/agent/Cases", name, "()V", false));
    }

    private int declare(String criterion, int at, String label) {
        return Probes.declare(path, criterion, flow.line(at), function, label);
    }

    private String nextLabel(String criterion, String word, int at) {
        String key = criterion + word + flow.line(at);
        labelCounts.put(key, labelCounts.getOrDefault(key, 0) + 1);
        return ":" + word + labelCounts.get(key);
    }

    /** A frame names an uninitialized object by the place of its NEW, which must not move. */
    private void insertAt(int at, InsnList code) {
        if (flow.at(at).getOpcode() == NEW) {
            method.instructions.insert(flow.at(at), code);
        } else {
            method.instructions.insertBefore(flow.at(at), code);
        }
    }

    private static AbstractInsnNode push(int value) {
        return value <= Short.MAX_VALUE ? new IntInsnNode(SIPUSH, value) : new LdcInsnNode(value);
    }

    private static AbstractInsnNode call(String name, String descriptor) {
        return new MethodInsnNode(INVOKESTATIC, PROBES, name, descriptor, false);
    }

    private static InsnList listOf(AbstractInsnNode... instructions) {
        InsnList list = new InsnList();
        for (AbstractInsnNode instruction : instructions) {
            list.add(instruction);
        }
        return list;
    }

    private static InsnList store(int probe) {
        return listOf(new FieldInsnNode(GETSTATIC, PROBES, "RAN", "[B"), push(probe),
                      new InsnNode(ICONST_1), new InsnNode(BASTORE));
    }

    private static InsnList pass(int probe) {
        return listOf(
            push(probe),
            new MethodInsnNode(INVOKESTATIC, "culprit/agent/Trail", "pass", "(I)V", false));
    }

    private void probeDecisions(String criterion) {
        for (int at = 0; at < flow.size(); at++) {
            if (flow.isSwitch(at)) {
                probeSwitch(criterion, at);
            } else if (flow.isConditional(at)) {
                Decision decision = new Decision(flow, at);
                if (criterion.equals("branch")) {
                    probeBranches(decision);
                } else {
                    probeConditions(decision);
                }
                at = decision.jump(decision.size() - 1);
            }
        }
    }

    private void probeBranches(Decision decision) {
        String label = nextLabel("branch", "branch", decision.jump(0));
        int ifTrue = declare("branch", decision.jump(0), label + ":true");
        int ifFalse = declare("branch", decision.jump(0), label + ":false");
        for (int i = 0; i < decision.size(); i++) {
            int taken = decision.jumpsIfTrue(i) ? ifTrue : ifFalse;
            int notTaken = decision.jumpsIfTrue(i) ? ifFalse : ifTrue;
            probeJump(decision.jump(i), decision.isSettledBy(i) ? taken : Probes.NONE,
                      i == decision.size() - 1 ? notTaken : Probes.NONE);
        }
    }

    private void probeConditions(Decision decision) {
        for (int i = 0; i < decision.size(); i++) {
            int at = decision.jump(i);
            String label = nextLabel("predicate", "condition", at);
            probeJump(at, declare("predicate", at, label + ":" + decision.jumpsIfTrue(i)),
                      declare("predicate", at, label + ":" + !decision.jumpsIfTrue(i)));
        }
    }

    private void probeJump(int at, int taken, int notTaken) {
        int opcode = flow.at(at).getOpcode();
        boolean isOfObjects = opcode >= IF_ACMPEQ;
        InsnList code = listOf(new InsnNode(DUP2));
        if (opcode < IF_ICMPEQ || opcode >= IFNULL) {
            code = listOf(new InsnNode(DUP), new InsnNode(isOfObjects ? ACONST_NULL : ICONST_0));
        }
        if (isOfObjects) {
            boolean jumpsIfSame = opcode == IF_ACMPEQ || opcode == IFNULL;
            code.add(listOf(push(jumpsIfSame ? taken : notTaken),
                            push(jumpsIfSame ? notTaken : taken),
                            call("compare", "(Ljava/lang/Object;Ljava/lang/Object;II)V")));
        } else {
            code.add(listOf(push(opcode < IF_ICMPEQ ? opcode - IFEQ + IF_ICMPEQ : opcode),
                            push(taken), push(notTaken), call("compare", "(IIIII)V")));
        }
        method.instructions.insertBefore(flow.at(at), code);
    }

    private void probeSwitch(String criterion, int at) {
        List<Integer> keys = new ArrayList<>();
        List<LabelNode> labels = Flow.labelsOf(flow.at(at));
        if (flow.at(at) instanceof LookupSwitchInsnNode) {
            keys = ((LookupSwitchInsnNode) flow.at(at)).keys;
        }
        while (keys.size() + 1 < labels.size()) {
            keys.add(((TableSwitchInsnNode) flow.at(at)).min + keys.size());
        }
        Map<LabelNode, Integer> probes = new HashMap<>();
        int[] table = new int[keys.size() + labels.size()];
        for (int i = 0; i < labels.size(); i++) {
            if (!probes.containsKey(labels.get(i))) {
                probes.put(labels.get(i), declare(criterion, at, nextLabel(criterion, "case", at)));
            }
            table[keys.size() + i] = probes.get(labels.get(i));
        }
        for (int i = 0; i < keys.size(); i++) {
            table[i] = keys.get(i);
        }
        method.instructions.insertBefore(
            flow.at(at),
            listOf(new InsnNode(DUP), push(Probes.declareSwitch(table)), call("select", "(II)V")));
    }
}
