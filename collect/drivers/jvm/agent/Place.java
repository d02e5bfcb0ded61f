package culprit.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** How this JVM was started, so that a host can run its tests again. */
final class Place {
    private static final String[] KEPT_OPTIONS = {"-D", "-Xss", "--add-opens", "--add-exports",
                                                  "--enable-"};
    /** The JVM or the tool that started it sets these. */
    private static final String[] FOREIGN_PROPERTIES = {
        "java.",   "jdk.",    "sun.",    "os.",    "user.", "file.",     "line.",      "path.",
        "native.", "stdout.", "stderr.", "stdin.", "awt.",  "surefire.", "org.gradle", "env."};

    private Place() {}

    /** The record: the JVM's home, its working folder, the tests' class path, and its options. */
    static List<String> describe(Object reporter) {
        List<String> record = new ArrayList<>(
            Arrays.asList("place", System.getProperty("java.home"), new File("").getAbsolutePath(),
                          String.join(File.pathSeparator, findClassPath(reporter))));
        if (reporter.getClass().desiredAssertionStatus()) {
            record.add("-ea");
        }
        for (String name : new TreeSet<>(System.getProperties().stringPropertyNames())) {
            if (!startsWithAny(name, FOREIGN_PROPERTIES)) {
                record.add("-D" + name + "=" + System.getProperty(name));
            }
        }
        List<String> words = readCommandLine();
        for (int i = 0; i < words.size(); i++) {
            String word = words.get(i);
            if (word.startsWith("--add-") && !word.contains("=") && i + 1 < words.size()) {
                word += "=" + words.get(++i);
            }
            if (word.equals("-ea")
                || (startsWithAny(word, KEPT_OPTIONS) && !word.contains("org.gradle"))) {
                record.add(word);
            }
        }
        return record;
    }

    private static boolean startsWithAny(String text, String[] prefixes) {
        for (String prefix : prefixes) {
            if (text.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }

    /** The management classes would tell it too, but take long to load. */
    private static List<String> readCommandLine() {
        try (BufferedReader in = new BufferedReader(
                 new InputStreamReader(new FileInputStream("/proc/self/cmdline"), UTF_8))) {
            return Arrays.asList(in.readLine().split("\0"));
        } catch (IOException | SecurityException unreadable) {
            return new ArrayList<>();
        }
    }

    private static void addPath(Set<String> entries, Object path) {
        for (String entry :
             path == null ? new String[0] : path.toString().split(File.pathSeparator)) {
            if (entry.isEmpty() || new File(entry).exists()) {
                entries.add(new File(entry).getAbsolutePath());
            }
        }
    }

    private static Set<String> findClassPath(Object reporter) {
        Set<String> entries = new LinkedHashSet<>();
        ClassLoader loader = Transformer.projectLoader();
        for (; loader != null; loader = loader.getParent()) {
            if (loader == ClassLoader.getSystemClassLoader()) {
                // Surefire starts from one jar, and then puts the real path here.
                addPath(entries, System.getProperty("java.class.path"));
                addPath(entries, System.getProperty("jdk.module.path"));
                break;
            }
            if (loader instanceof URLClassLoader) {
                for (URL url : ((URLClassLoader) loader).getURLs()) {
                    addPath(entries, Transformer.pathOf(url));
                }
            } else {
                addPath(entries, Events.get(loader, "getClasspath")); // as Ant's has
            }
        }
        // A build tool brings the launcher of the JUnit Platform along.
        String framework = Transformer.locationOf(reporter.getClass().getProtectionDomain());
        if (!framework.isEmpty()) {
            entries.add(framework);
        }
        return entries;
    }
}
