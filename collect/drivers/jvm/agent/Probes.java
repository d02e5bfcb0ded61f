package culprit.agent;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.objectweb.asm.Opcodes;

/** The probes of this JVM, and what probed code calls. */
public final class Probes {
    /** A byte for each probe. It is final so that the JIT makes a probe one store. */
    public static final byte[] RAN = new byte[1 << 22];

    /** The number for an outcome that is of no interest. */
    static final int NONE = 0;

    private static final int INITIALIZER_FUEL = 1000000;
    private static final int INITIALIZER_REFUELS = 100;
    private static final Map<String, Integer> NUMBERS = new HashMap<>();
    private static volatile int[][] switches = new int[16][];
    private static int switchCount;
    private static long fuel = Long.MAX_VALUE;
    private static long allowance = Long.MAX_VALUE;
    private static int refuels;

    /** Ends a test that loops for far longer than it should. */
    static final class EndlessLoop extends Error { private static final long serialVersionUID = 1; }

    private Probes() {}

    /** A class that is loaded again, even as a mutant, gets the numbers that it had. */
    static synchronized int declare(String path, String criterion, int line, String function,
                                    String label) {
        String key = path + '\0' + criterion + line + '\0' + function + label;
        Integer number = NUMBERS.get(key);
        if (number == null) {
            number = NUMBERS.size() + 1;
            if (number == RAN.length) {
                throw new IllegalStateException("it is past the limit of " + number + " probes");
            }
            NUMBERS.put(key, number);
            synchronized (Log.class) {
                Log.add("file", path);
                Log.add("probe", number, criterion, line, function.endsWith("<clinit>()") ? 1 : 0,
                        function, label);
            }
        }
        return number;
    }

    /** The table has the sorted keys, a probe for each, and then that of the default. */
    static synchronized int declareSwitch(int[] table) {
        int[][] all = switches;
        if (switchCount == all.length) {
            all = Arrays.copyOf(all, 2 * all.length);
        }
        all[switchCount] = table;
        switches = all;
        return switchCount++;
    }

    /** Moves the hits so far into a set. */
    static synchronized void takeHits(BitSet hits) {
        for (int number = NUMBERS.size(); number > NONE; number--) {
            if (RAN[number] != 0) {
                RAN[number] = 0;
                hits.set(number);
            }
        }
    }

    static void allowLoops(long loops) {
        fuel = loops;
        allowance = loops;
        refuels = 0;
    }

    static long loops() {
        return allowance - fuel;
    }

    static boolean hasLoopedTooLong() {
        return fuel < 0;
    }

    /** Called before each jump backwards. */
    public static void loop() {
        if (--fuel < 0) {
            runOutOfFuel();
        }
    }

    /** A test may have to initialize a class that another test did in the run that was measured. */
    private static void runOutOfFuel() {
        EndlessLoop loop = new EndlessLoop();
        for (StackTraceElement frame : loop.getStackTrace()) {
            if (frame.getMethodName().equals("<clinit>") && refuels++ < INITIALIZER_REFUELS) {
                fuel = INITIALIZER_FUEL;
                return;
            }
        }
        throw loop;
    }

    /*
     * These are called before a jump, with its operands. A probe on each of its two ways out would
     * need new stack map frames, and to compute those is to load classes too early.
     */

    public static void compare(int left, int right, int opcode, int taken, int notTaken) {
        boolean holds;
        if (opcode <= Opcodes.IF_ICMPNE) {
            holds = left == right;
        } else {
            holds = opcode <= Opcodes.IF_ICMPGE ? left < right : left > right;
        }
        // The opcodes come in pairs, of which the second is the opposite of the first.
        RAN[holds == (opcode % 2 == Opcodes.IF_ICMPEQ % 2) ? taken : notTaken] = 1;
    }

    public static void compare(Object left, Object right, int ifSame, int ifOther) {
        RAN[left == right ? ifSame : ifOther] = 1;
    }

    public static void select(int key, int number) {
        int[] table = switches[number];
        int keys = table.length / 2;
        int at = Arrays.binarySearch(table, 0, keys, key);
        RAN[table[keys + (at < 0 ? keys : at)]] = 1;
    }
}
