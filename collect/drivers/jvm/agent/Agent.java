package culprit.agent;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;

/**
 * Starts in every JVM of a test command, and records which lines each test runs.
 *
 * <p>The agent is on the boot class path, so that every class loader sees it. It has no lambdas,
 * since the first one costs a JVM tens of milliseconds.
 */
public final class Agent {
    private static volatile Request request;

    private Agent() {}

    /** A host gives no folder, and has a request for each task instead. */
    public static void premain(String folder, Instrumentation instrumentation) throws IOException {
        if (folder != null) {
            if (!new File(folder).isDirectory()) {
                return; // a daemon has kept the option of an earlier run
            }
            begin(new Request(new File(folder)));
        }
        Watchdog.watchExit();
        instrumentation.addTransformer(new Transformer());
    }

    public static void begin(Request next) {
        Log.moveTo(next.folder);
        request = next;
        Cases.reset();
    }

    /** For a class of tests that its framework could not even start on. */
    public static void failToLoad(String className, Throwable thrown) {
        Cases.fail(Agent.class, thrown, className, "", thrown);
    }

    /** Logs what has run since the last test. */
    public static void end() {
        Cases.flush();
    }

    static Request request() {
        return request;
    }
}
