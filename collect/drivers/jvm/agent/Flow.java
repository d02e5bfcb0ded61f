package culprit.agent;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.TryCatchBlockNode;

/** A method's instructions before it has probes, numbered from 0, with their lines and jumps. */
final class Flow implements Opcodes {
    private final List<AbstractInsnNode> instructions = new ArrayList<>();
    private final Map<LabelNode, Integer> places = new HashMap<>();
    private final BitSet lineStarts = new BitSet();
    private final int[] lines;

    /**
     * For each instruction, the first and the last that jump to it. The last is -1 if none does.
     */
    private final int[] firstSources;
    private final int[] lastSources;

    Flow(MethodNode method) {
        lines = new int[method.instructions.size()];
        int line = 0;
        for (AbstractInsnNode at = method.instructions.getFirst(); at != null; at = at.getNext()) {
            if (at instanceof LabelNode) {
                places.put((LabelNode) at, size());
            } else if (at instanceof LineNumberNode) {
                if (line == 0) {
                    Arrays.fill(lines, 0, size(), ((LineNumberNode) at).line);
                }
                line = ((LineNumberNode) at).line;
                lineStarts.set(size());
            } else if (at.getOpcode() >= 0) {
                lines[size()] = line;
                instructions.add(at);
            }
        }
        firstSources = new int[size()];
        lastSources = new int[size()];
        Arrays.fill(firstSources, size());
        Arrays.fill(lastSources, -1);
        for (int at = 0; at < size(); at++) {
            for (LabelNode label : labelsOf(at(at))) {
                addJump(at, label);
            }
        }
        for (TryCatchBlockNode block : method.tryCatchBlocks) {
            addJump(size(), block.handler);
        }
    }

    private void addJump(int source, LabelNode label) {
        int target = places.get(label);
        firstSources[target] = Math.min(firstSources[target], source);
        lastSources[target] = Math.max(lastSources[target], source);
    }

    /** Where an instruction may jump. A switch's default comes last. */
    static List<LabelNode> labelsOf(AbstractInsnNode node) {
        List<LabelNode> labels;
        if (node instanceof JumpInsnNode) {
            labels = Collections.singletonList(((JumpInsnNode) node).label);
        } else if (node instanceof TableSwitchInsnNode) {
            labels = new ArrayList<>(((TableSwitchInsnNode) node).labels);
            labels.add(((TableSwitchInsnNode) node).dflt);
        } else if (node instanceof LookupSwitchInsnNode) {
            labels = new ArrayList<>(((LookupSwitchInsnNode) node).labels);
            labels.add(((LookupSwitchInsnNode) node).dflt);
        } else {
            labels = Collections.emptyList();
        }
        return labels;
    }

    int size() {
        return instructions.size();
    }

    AbstractInsnNode at(int place) {
        return instructions.get(place);
    }

    /** 0 if the method has no line numbers. */
    int line(int place) {
        return lines[place];
    }

    int target(int jump) {
        return places.get(((JumpInsnNode) at(jump)).label);
    }

    boolean isConditional(int place) {
        int opcode = at(place).getOpcode();
        return at(place) instanceof JumpInsnNode && opcode != GOTO && opcode != JSR;
    }

    boolean isSwitch(int place) {
        return at(place).getOpcode() == TABLESWITCH || at(place).getOpcode() == LOOKUPSWITCH;
    }

    boolean beginsLine(int place) {
        return lineStarts.get(place);
    }

    boolean beginsBlock(int place) {
        return place == 0 || lastSources[place] >= 0 || isConditional(place - 1);
    }

    /** Whether all the jumps to an instruction come from `first` or later, and before itself. */
    boolean isReachedOnlyFrom(int place, int first) {
        return firstSources[place] >= first && lastSources[place] < place;
    }

    /** Whether an instruction cannot be part of a condition, since it leaves no value. */
    boolean endsStatement(int place) {
        int opcode = at(place).getOpcode();
        boolean isStore =
            (opcode >= ISTORE && opcode <= SASTORE) || opcode == PUTFIELD || opcode == PUTSTATIC;
        int before = place == 0 ? NOP : at(place - 1).getOpcode();
        boolean keepsValue = before >= DUP && before <= DUP2_X2;
        boolean isVoidCall = at(place) instanceof MethodInsnNode
            && ((MethodInsnNode) at(place)).desc.endsWith(")V")
            && !((MethodInsnNode) at(place)).name.equals("<init>");
        return (isStore && !keepsValue) || isVoidCall || opcode == POP || opcode == POP2
            || opcode == ATHROW || (opcode >= GOTO && opcode <= RETURN);
    }
}
