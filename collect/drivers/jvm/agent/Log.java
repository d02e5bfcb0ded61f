package culprit.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;

/** This JVM's log. Its file is made when first needed, since many JVMs run no test. */
public final class Log {
    private static final String NAME =
        System.nanoTime() + "-" + System.identityHashCode(new Object());
    private static final StringBuilder PENDING = new StringBuilder();
    private static File folder;
    private static FileOutputStream file;

    private Log() {}

    public static void putRecord(StringBuilder out, Object... fields) {
        for (int f = 0; f < fields.length; f++) {
            String text = String.valueOf(fields[f]);
            for (int at = 0; at < text.length(); at++) {
                int escape = "\t\n\r\\".indexOf(text.charAt(at));
                if (escape < 0) {
                    out.append(text.charAt(at));
                } else {
                    out.append('\\').append("tnr\\".charAt(escape));
                }
            }
            out.append(f + 1 < fields.length ? '\t' : '\n');
        }
    }

    static synchronized void moveTo(File next) {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException problem) {
            throw new UncheckedIOException(problem);
        }
        file = null;
        folder = next;
    }

    /** It is written at the next flush. */
    static synchronized void add(Object... fields) {
        putRecord(PENDING, fields);
    }

    /** For a record that has nothing to escape. */
    static synchronized void addLine(CharSequence line) {
        PENDING.append(line).append('\n');
    }

    static synchronized void warn(String message) {
        add("warning", message);
        flush();
    }

    static synchronized void flush() {
        if (PENDING.length() == 0 || (file == null && !folder.isDirectory())) {
            return;
        }
        try {
            if (file == null) {
                file = new FileOutputStream(new File(folder, NAME + ".log"));
                PENDING.insert(0, "numbering\t" + NAME + "\n");
            }
            file.write(PENDING.toString().getBytes(UTF_8));
            PENDING.setLength(0);
        } catch (IOException problem) {
            throw new UncheckedIOException(problem);
        }
    }
}
