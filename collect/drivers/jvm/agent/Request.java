package culprit.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What culprit wants of a run. docs/development.md lists the records. */
public final class Request {
    private static final String VERSION = "1";

    /** A test that is wanted, and its limits. */
    public static final class Wanted {
        public final String selector;
        final long milliseconds;
        final long loops;
        final long loopsAfterHang;

        Wanted(String[] record) {
            selector = record[2];
            milliseconds = Long.parseLong(record[3]);
            loops = Long.parseLong(record[4]);
            loopsAfterHang = Long.parseLong(record[5]);
        }
    }

    /** One of the project's files. It has no criteria unless it is to have probes. */
    static final class Source {
        final String path;
        final String criteria;

        Source(String path, String criteria) {
            this.path = path;
            this.criteria = criteria;
        }
    }

    public final File folder;
    /** By name. If it is empty, all are wanted. */
    public final Map<String, Wanted> only = new LinkedHashMap<>();

    final Set<String> skipped = new HashSet<>();
    private final Map<String, List<String[]>> records = new HashMap<>();
    private final Set<String> packages = new HashSet<>();
    private final Map<String, List<Source>> sources = new HashMap<>();

    public Request(File folder) throws IOException {
        this.folder = folder;
        try (BufferedReader in = new BufferedReader(
                 new InputStreamReader(new FileInputStream(new File(folder, "request")), UTF_8))) {
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                take(split(line));
            }
        }
        if (!VERSION.equals(setting("protocol"))) {
            throw new IOException("this agent belongs to another culprit; install culprit again");
        }
    }

    private static String[] split(String line) {
        String[] fields = line.split("\t", -1);
        for (int f = 0; f < fields.length; f++) {
            StringBuilder text = new StringBuilder(fields[f]);
            for (int at = text.indexOf("\\"); at >= 0; at = text.indexOf("\\", at + 1)) {
                int escape = "tnr".indexOf(text.deleteCharAt(at).charAt(at));
                text.setCharAt(at, escape < 0 ? '\\' : "\t\n\r".charAt(escape));
            }
            fields[f] = text.toString();
        }
        return fields;
    }

    private static <T> void add(Map<String, List<T>> lists, String key, T item) {
        if (!lists.containsKey(key)) {
            lists.put(key, new ArrayList<T>());
        }
        lists.get(key).add(item);
    }

    private void take(String[] record) {
        if (record[0].equals("file")) {
            packages.add(record[4]);
            add(sources, record[4] + "/" + new File(record[1]).getName(),
                new Source(record[1], record[2]));
        } else if (record[0].equals("only")) {
            only.put(record[1], new Wanted(record));
        } else if (record[0].equals("skip")) {
            skipped.add(record[1]);
        } else {
            add(records, record[0], record);
        }
    }

    /** The records of a kind, each with that as its first field. */
    public List<String[]> all(String kind) {
        return records.getOrDefault(kind, Collections.<String[]>emptyList());
    }

    /** Null if there is none. */
    public String setting(String kind) {
        return all(kind).isEmpty() ? null : all(kind).get(0)[1];
    }

    static String packageOf(String className) {
        return className.substring(0, Math.max(className.lastIndexOf('/'), 0));
    }

    /** Names have slashes here, as in a class file. */
    public boolean hasPackageOf(String className) {
        return packages.contains(packageOf(className));
    }

    /** Of several modules with such a file, it takes the one nearest to the class. May be null. */
    Source findSource(String className, String fileName, String location) {
        List<Source> candidates = sources.get(packageOf(className) + "/" + fileName);
        Source best = null;
        int most = -1;
        for (Source source : candidates == null ? Collections.<Source>emptyList() : candidates) {
            int shared = 0;
            while (source.path.regionMatches(shared, location, shared, 1)) {
                shared++;
            }
            if (shared > most) {
                best = source;
                most = shared;
            }
        }
        return best;
    }
}
