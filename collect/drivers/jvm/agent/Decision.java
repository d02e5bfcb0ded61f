package culprit.agent;

import java.util.ArrayList;
import java.util.List;

/**
 * The conditional jumps that javac made of one decision, such as `a && (b || c)`.
 *
 * <p>They follow each other with no statement between them. Each leads to a later condition of the
 * decision or to one of its two ways out, which are those of its last jump. An `if` that holds
 * nothing but another compiles just as `&&` does, and so counts as one decision with it.
 */
final class Decision {
    private final Flow flow;
    private final List<Integer> jumps = new ArrayList<>();

    /** The longest decision that starts with this jump. */
    Decision(Flow flow, int first) {
        this.flow = flow;
        jumps.add(first);
        for (int at = first + 1;
             at < flow.size() && !flow.endsStatement(at) && flow.isReachedOnlyFrom(at, first);
             at++) {
            if (flow.isConditional(at)) {
                jumps.add(at);
            }
        }
        while (!isClosed()) {
            jumps.remove(size() - 1);
        }
    }

    private boolean isClosed() {
        for (int i = 0; i < size(); i++) {
            if (!isSettledBy(i) && !jumps.contains(flow.target(jump(i)) - 1)) {
                return false;
            }
        }
        return true;
    }

    int size() {
        return jumps.size();
    }

    int jump(int condition) {
        return jumps.get(condition);
    }

    /** Whether the decision is made if this condition jumps. */
    boolean isSettledBy(int condition) {
        int last = jump(size() - 1);
        int target = flow.target(jump(condition));
        return target == last + 1 || target == flow.target(last);
    }

    boolean jumpsIfTrue(int condition) {
        int last = jump(size() - 1);
        int target = flow.target(jump(condition));
        if (target == flow.target(last)) {
            return target <= last && isBottomOfLoop(last);
        }
        // It goes where a later condition does when that one does not jump.
        return !jumpsIfTrue(jumps.indexOf(target - 1));
    }

    /** Only the condition of a do loop jumps backwards when it holds. */
    private boolean isBottomOfLoop(int last) {
        for (int at = last + 1; at < flow.size(); at++) {
            if (flow.at(at).getOpcode() == Flow.GOTO && flow.target(at) == flow.target(last)) {
                return false;
            }
        }
        return true;
    }
}
