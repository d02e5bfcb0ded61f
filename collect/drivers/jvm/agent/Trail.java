package culprit.agent;

import java.util.LinkedHashSet;
import java.util.Set;

/** The order in which the latest lines ran. Only a run of failing tests pays for keeping it. */
public final class Trail {
    private static final int[] RING = new int[4096];
    private static int steps;

    private Trail() {}

    /** In place of a line's probe. */
    public static void pass(int probe) {
        Probes.RAN[probe] = 1;
        RING[steps++ & RING.length - 1] = probe;
    }

    static void clear() {
        steps = 0;
    }

    static void log() {
        Set<Object> record = new LinkedHashSet<>();
        record.add("trail");
        int last = steps;
        for (int age = 1; age <= RING.length && last - age != -1; age++) {
            record.add(RING[last - age & RING.length - 1]);
        }
        if (record.size() > 1) {
            Log.add(record.toArray());
        }
    }
}
