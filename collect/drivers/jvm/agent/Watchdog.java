package culprit.agent;

/** Sees to it that a test is logged even if it hangs, or ends the JVM. */
final class Watchdog extends Thread {
    private static final long CHECK_MILLISECONDS = 100;
    private static final int HANG_STATUS = 124;
    private static boolean isWatching;
    private static volatile long deadline;
    private static volatile boolean hasDeadline;

    /** Tests that count their threads do not see one in the outermost group. */
    private Watchdog(ThreadGroup group) {
        super(group, "culprit");
        setDaemon(true);
    }

    static void watchExit() {
        Runtime.getRuntime().addShutdownHook(new Thread("culprit") {
            @Override
            public void run() {
                Cases.abort("exit", "the JVM was ended, as by System.exit");
                Cases.flush();
            }
        });
    }

    static synchronized void allow(long milliseconds) {
        deadline = System.nanoTime() + milliseconds * 1000000;
        hasDeadline = true;
        if (!isWatching) {
            ThreadGroup group = currentThread().getThreadGroup();
            while (group.getParent() != null) {
                group = group.getParent();
            }
            new Watchdog(group).start();
            isWatching = true;
        }
    }

    static void rest() {
        hasDeadline = false;
    }

    @Override
    public void run() {
        for (;;) {
            try {
                sleep(CHECK_MILLISECONDS);
            } catch (InterruptedException byTest) {
                continue;
            }
            // No other test may begin before the JVM has ended.
            synchronized (Cases.class) {
                if (hasDeadline && System.nanoTime() - deadline > 0) {
                    hasDeadline = false;
                    if (Cases.abort("hang", "")) {
                        Runtime.getRuntime().halt(HANG_STATUS);
                    }
                }
            }
        }
    }
}
