package culprit.agent;

import java.util.ArrayList;
import java.util.List;

/** The message and the stack of a failure. */
final class Failures {
    private static final int FRAMES_MAX = 12;
    private static final int CAUSES_MAX = 5;

    private Failures() {}

    private static List<Throwable> withCauses(Throwable thrown) {
        List<Throwable> chain = new ArrayList<>();
        for (Throwable at = thrown; at != null && chain.size() < CAUSES_MAX; at = at.getCause()) {
            chain.add(at);
        }
        return chain;
    }

    static String describe(Throwable thrown) {
        StringBuilder text = new StringBuilder();
        for (Throwable cause : withCauses(thrown)) {
            text.append(cause == thrown ? "" : "\ncaused by ");
            try {
                text.append(cause);
            } catch (RuntimeException | StackOverflowError inItsMessage) {
                text.append(cause.getClass().getName());
            }
        }
        return text.toString();
    }

    /** That of the deepest cause that has a frame in the project. */
    static String stackOf(Throwable thrown) {
        String stack = "";
        for (Throwable cause : withCauses(thrown)) {
            String own = format(cause.getStackTrace());
            stack = own.isEmpty() ? stack : own;
        }
        return stack;
    }

    /** The frames in the project's files, the innermost first. */
    static String format(StackTraceElement[] frames) {
        StringBuilder text = new StringBuilder();
        int depth = 0;
        for (int i = 0; i < frames.length && depth < FRAMES_MAX; i++) {
            String className = frames[i].getClassName().replace('.', '/');
            Request.Source source =
                Agent.request().findSource(className, frames[i].getFileName(), "");
            if (source != null && frames[i].getLineNumber() > 0) {
                text.append('#').append(depth++).append(' ');
                text.append(className.substring(className.lastIndexOf('/') + 1)).append('.');
                text.append(frames[i].getMethodName()).append(" at ").append(source.path);
                text.append(':').append(frames[i].getLineNumber()).append('\n');
            }
        }
        return text.toString();
    }
}
