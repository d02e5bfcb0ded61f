package culprit.host;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import culprit.agent.Log;
import culprit.agent.Request;
import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import javax.tools.Diagnostic;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** javac, kept warm, on single files against the classes of the project's own build. */
final class Compiler {
    private static final List<String> OPTIONS =
        Arrays.asList("-g", "-proc:none", "-implicit:none", "-nowarn", "-Xlint:none");

    private final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    private final StandardJavaFileManager files;
    private final List<SourceText> sources = new ArrayList<>();
    private final StringBuilder errors = new StringBuilder();

    Compiler(ClassPath classPath) throws IOException {
        if (javac == null) {
            throw new IOException(System.getProperty("java.home") + " has no compiler");
        }
        files = javac.getStandardFileManager(null, Locale.ROOT, null);
        files.setLocation(StandardLocation.CLASS_PATH, classPath.entries);
        files.setLocation(StandardLocation.SOURCE_PATH, Collections.emptyList());
    }

    private JavacTask begin(Request request) throws IOException {
        sources.clear();
        errors.setLength(0);
        for (String[] source : request.all("source")) {
            sources.add(new SourceText(source[1], source[2]));
        }
        return (JavacTask) javac.getTask(new StringWriter(), files, problem -> {
            if (problem.getKind() == Diagnostic.Kind.ERROR && errors.length() == 0) {
                String message = problem.getMessage(Locale.ROOT).replaceAll("\\s+", " ");
                Log.putRecord(errors, "error", "line " + problem.getLineNumber() + ": " + message);
            }
        }, OPTIONS, null, sources);
    }

    /** Gives nothing, or the first error. */
    String compile(Request request) throws IOException {
        files.setLocation(StandardLocation.CLASS_OUTPUT,
                          Collections.singleton(new File(request.setting("mutant"))));
        begin(request).call();
        return errors.toString();
    }

    /** Gives the mutations of one file, or the first error. */
    String findMutations(Request request) throws IOException {
        JavacTask task = begin(request);
        CompilationUnitTree unit = task.parse().iterator().next();
        task.analyze();
        if (errors.length() > 0) {
            return errors.toString();
        }
        Proposals proposals = new Proposals(
            task, unit, sources.get(0),
            request.all("operator").stream().map(record -> record[1]).collect(Collectors.toSet()));
        new Operators(task, proposals).scan(new TreePath(unit), null);
        return proposals.records();
    }
}
