import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.ISourceFileCoverage;
import org.jacoco.core.data.ExecutionData;
import org.jacoco.core.tools.ExecFileLoader;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.notification.RunListener;

/** Writes the lines that JaCoCo sees in each test: JacocoRows OUTPUT CLASS_FOLDER TEST_CLASS... */
public final class JacocoRows extends RunListener {
    private final PrintStream out;
    private final String classes;

    private JacocoRows(String output, String classes) throws IOException {
        this.out = new PrintStream(output, "UTF-8");
        this.classes = classes;
    }

    public static void main(String[] arguments) throws IOException, ClassNotFoundException {
        JacocoRows rows = new JacocoRows(arguments[0], arguments[1]);
        JUnitCore junit = new JUnitCore();
        junit.addListener(rows);
        for (int i = 2; i < arguments.length; i++) {
            Class<?> tests = Class.forName(arguments[i], false, JacocoRows.class.getClassLoader());
            junit.run(tests);
        }
        rows.out.close();
        System.exit(0);
    }

    /** The agent's jar hides its classes from the compiler. */
    private static byte[] dumpAndReset() throws ReflectiveOperationException {
        Object agent = Class.forName("org.jacoco.agent.rt.RT").getMethod("getAgent").invoke(null);
        return (byte[]) agent.getClass()
            .getMethod("getExecutionData", boolean.class)
            .invoke(agent, true);
    }

    @Override
    public void testStarted(Description test) throws ReflectiveOperationException {
        dumpAndReset();
    }

    @Override
    public void testFinished(Description test) throws IOException, ReflectiveOperationException {
        ExecFileLoader dump = new ExecFileLoader();
        dump.load(new ByteArrayInputStream(dumpAndReset()));
        CoverageBuilder coverage = new CoverageBuilder();
        Analyzer analyzer = new Analyzer(dump.getExecutionDataStore(), coverage);
        for (ExecutionData data : dump.getExecutionDataStore().getContents()) {
            File file = new File(classes, data.getName() + ".class");
            if (file.exists()) {
                analyzer.analyzeAll(file);
            }
        }
        for (ISourceFileCoverage source : coverage.getSourceFiles()) {
            for (int line = source.getFirstLine(); line <= source.getLastLine(); line++) {
                if (source.getLine(line).getInstructionCounter().getCoveredCount() > 0) {
                    out.println(test.getClassName() + "::" + test.getMethodName() + "\t"
                                + source.getName() + ":" + line);
                }
            }
        }
    }
}
