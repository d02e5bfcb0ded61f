package culprit.agent;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/**
 * Cuts the stream of hits into test cases, and logs them.
 *
 * <p>One case runs at a time: a parallel test waits in begin() for the one before it to end. A case
 * is known by the framework's own object for it, so a second framework that reports the same test,
 * or one that the test itself runs, is not heard. What a class's set-up runs counts for each of its
 * tests, and what runs just before a test, such as its constructor, counts for that test.
 */
public final class Cases {
    /** After so long, a test of another reporter is taken to be part of the one that is running. */
    private static final long NESTED_WAIT_MILLISECONDS = 10000;
    private static final long LOOPS_BETWEEN_TESTS = 1000000000;

    private static final Map<String, BitSet> SETUPS = new HashMap<>();
    private static volatile Case current;
    private static volatile String currentClass;
    private static boolean isInSetup;
    private static boolean hasPlace;
    private static boolean hasHung;
    private static Throwable lastThrown;

    private static final class Case {
        final Thread thread = Thread.currentThread();
        final long started = System.nanoTime();
        final Object reporter;
        final Object test;
        final String name;
        String result = "pass";
        String message = "";
        String stack = "";

        Case(Object reporter, Object test, String name) {
            this.reporter = reporter;
            this.test = test;
            this.name = name;
        }
    }

    private Cases() {}

    static synchronized void reset() {
        SETUPS.clear();
        Trail.clear();
        current = null;
        currentClass = null;
        isInSetup = false;
        hasHung = Agent.request().setting("hung") != null;
        hasPlace = Agent.request().setting("place") != null;
        if (hasPlace) {
            Events.reset();
            awaitNextCase();
        }
    }

    private static boolean isPassedOver(String name) {
        return Agent.request().skipped.contains(name);
    }

    /** Test methods call this first, in a run that follows a crash. */
    public static void passOver() {
        Case running = current;
        if (isPassedOver(running == null ? currentClass : running.name)) {
            throw new AssertionError("culprit has run this test already");
        }
    }

    private static BitSet takeHits() {
        BitSet hits = new BitSet();
        Probes.takeHits(hits);
        return hits;
    }

    private static void logHits(BitSet hits) {
        StringBuilder line = new StringBuilder("hits");
        long[] words = hits.toLongArray();
        for (int w = 0; w < words.length; w++) {
            if (words[w] != 0) {
                line.append('\t')
                    .append(Long.SIZE * w)
                    .append('\t')
                    .append(Long.toHexString(words[w]));
            }
        }
        if (!hits.isEmpty()) {
            Log.addLine(line);
        }
    }

    static synchronized void flush() {
        logHits(takeHits());
        Log.flush();
        Watchdog.rest();
    }

    /** Takes what has run since the last case as the set-up of a class. */
    static synchronized void endSetup(String className) {
        if (current != null) {
            return;
        }
        if (!SETUPS.containsKey(className)) {
            SETUPS.put(className, new BitSet());
        }
        Probes.takeHits(SETUPS.get(className));
        logHits(SETUPS.get(className));
        isInSetup = false;
    }

    /** For a framework that makes all its tests before it runs the first. */
    static synchronized void endDiscovery() {
        if (currentClass == null) {
            logHits(takeHits());
        }
    }

    static synchronized void beginClass(String className) {
        if (current != null) {
            return;
        }
        if (isInSetup) {
            endSetup(currentClass);
        }
        logHits(takeHits());
        currentClass = className;
        isInSetup = true;
        awaitNextCase();
    }

    private static void awaitNextCase() {
        Probes.allowLoops(Agent.request().setting("mutant") == null ? Long.MAX_VALUE
                                                                    : LOOPS_BETWEEN_TESTS);
        Watchdog.allow(Long.parseLong(Agent.request().setting("milliseconds")));
    }

    /** False if the case that is running is to go on instead. */
    private static boolean awaitTurn(Object reporter) {
        long deadline = System.nanoTime() + NESTED_WAIT_MILLISECONDS * 1000000;
        boolean wasInterrupted = false;
        while (current != null && current.thread != Thread.currentThread()) {
            if (current.reporter != reporter && System.nanoTime() - deadline > 0) {
                Log.warn("tests that ran beside " + current.name + " are counted as part of it");
                break;
            }
            Case awaited = current;
            try {
                Cases.class.wait(NESTED_WAIT_MILLISECONDS);
            } catch (InterruptedException interruption) {
                wasInterrupted = true;
            }
            if (current != awaited) {
                deadline = System.nanoTime() + NESTED_WAIT_MILLISECONDS * 1000000;
            }
        }
        if (wasInterrupted) {
            Thread.currentThread().interrupt();
        }
        return current == null;
    }

    static synchronized void begin(Object reporter, Object test, String name, String selector) {
        if (!awaitTurn(reporter)) {
            return;
        }
        if (isInSetup) {
            endSetup(currentClass);
        }
        if (!hasPlace) {
            Log.add(Place.describe(reporter).toArray());
            hasPlace = true;
        }
        currentClass = name.split("::")[0];
        if (!isPassedOver(name)) {
            Log.add("begin", name, selector);
            Log.flush();
        }
        awaitNextCase();
        Request.Wanted wanted = Agent.request().only.get(name);
        if (wanted != null) {
            Probes.allowLoops(hasHung ? wanted.loopsAfterHang : wanted.loops);
            Watchdog.allow(wanted.milliseconds);
        }
        current = new Case(reporter, test, name);
    }

    /** JUnit 4 makes a new description of a test each time that it is asked. */
    private static boolean isCurrent(Object test) {
        Object known = current == null ? null : current.test;
        return known == test
            || (known != null && known.getClass().getName().endsWith(".Description")
                && known.equals(test));
    }

    static synchronized void skip(Object test) {
        if (isCurrent(test) && current.result.equals("pass")) {
            current.result = "skip";
        }
    }

    /** What fails outside any test, such as the set-up of a class, becomes a case of its own. */
    static synchronized void fail(Object reporter, Object test, String name, String selector,
                                  Throwable thrown) {
        boolean isOwnCase = !isCurrent(test);
        if (isOwnCase) {
            boolean isNested = current != null && current.thread == Thread.currentThread();
            if (isNested || (thrown != null && thrown == lastThrown)) {
                return;
            }
            begin(reporter, test, name, selector);
        }
        lastThrown = thrown;
        if (isCurrent(test) && !current.result.equals("fail")) {
            Trail.log();
            current.result = "fail";
            current.message = Failures.describe(thrown);
            current.stack = Failures.stackOf(thrown);
        }
        if (isOwnCase) {
            end(test);
            failRestOfClass(name);
        }
    }

    /** In a mutant, the tests of a class whose set-up fails have failed too. */
    private static void failRestOfClass(String name) {
        Request request = Agent.request();
        for (String wanted : request.only.keySet()) {
            String owner = name.split("::")[0];
            if (request.setting("mutant") != null && wanted.startsWith(owner)
                && (wanted.startsWith("::", owner.length())
                    || wanted.startsWith("$", owner.length()))) {
                Log.add("begin", wanted, "");
                Log.add("end", "fail", 0, 0, "", "");
            }
        }
        Log.flush();
    }

    static synchronized void end(Object test) {
        if (!isCurrent(test)) {
            return;
        }
        BitSet hits = takeHits();
        for (String name = currentClass; !name.isEmpty();
             name = name.substring(0, Math.max(name.lastIndexOf('$'), 0))) {
            hits.or(SETUPS.getOrDefault(name, hits));
        }
        if (!isPassedOver(current.name)) {
            logHits(hits);
            Log.add("end", Probes.hasLoopedTooLong() ? "hang" : current.result,
                    (System.nanoTime() - current.started) / 1000, Probes.loops(), current.message,
                    current.stack);
            Log.flush();
        }
        hasHung |= Probes.hasLoopedTooLong();
        current = null;
        Trail.clear();
        awaitNextCase();
        Cases.class.notifyAll();
    }

    /**
     * The thread of the running case, or one that is in the code of the last class. May be null.
     */
    private static Thread findBusyThread() {
        if (current != null) {
            return current.thread;
        }
        for (Map.Entry<Thread, StackTraceElement[]> thread :
             Thread.getAllStackTraces().entrySet()) {
            for (StackTraceElement frame : thread.getValue()) {
                if (frame.getClassName().equals(currentClass)
                    && !frame.getMethodName().equals("main")) {
                    return thread.getKey();
                }
            }
        }
        return null;
    }

    /** Fails whatever test code is running, as the JVM is to end. False if there is none. */
    static synchronized boolean abort(String result, String message) {
        Thread busy = findBusyThread();
        if (busy == null) {
            return false;
        }
        if (current == null) {
            begin(Cases.class, busy, currentClass, "");
        }
        if (isPassedOver(current.name)) {
            Log.warn(current.name + " ends its JVM even when it is passed over, so later tests may "
                     + "not have run");
        }
        current.result = result;
        current.message = message;
        current.stack = Failures.format(busy.getStackTrace());
        String name = current.name;
        end(current.test);
        if (!name.contains("::")) {
            failRestOfClass(name);
        }
        return true;
    }
}
