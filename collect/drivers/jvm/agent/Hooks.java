package culprit.agent;

import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Makes the test frameworks report to Events. A listener would have to be registered by the build,
 * and would not load where the framework is in a class loader of its own.
 */
final class Hooks extends ClassVisitor implements Opcodes {
    private static final String NOTIFIER = "org/junit/runner/notification/RunNotifier";
    private static final String RESULT = "junit/framework/TestResult";
    private static final String ADAPTER =
        "org/junit/platform/launcher/core/ExecutionListenerAdapter";
    private static final String TESTNG = "org/testng/TestRunner$ConfigurationListener";
    private static final String ANT = "org/apache/tools/ant/taskdefs/";

    /** A class, its method, and the method of Events that gets its object and two arguments. */
    private static final String[][] EVENTS = {
        {RESULT, "startTest", "junit3Started"},
        {RESULT, "addError", "junit3Failed"},
        {RESULT, "addFailure", "junit3Failed"},
        {RESULT, "endTest", "finished"},
        {"org/junit/runners/ParentRunner", "run", "junit4ClassStarted"},
        {NOTIFIER, "fireTestStarted", "junit4Started"},
        {NOTIFIER, "fireTestFailure", "junit4Failed"},
        {NOTIFIER, "fireTestAssumptionFailed", "junit4Aborted"},
        {NOTIFIER, "fireTestIgnored", "junit4Ignored"},
        {NOTIFIER, "fireTestFinished", "finished"},
        {ADAPTER, "executionStarted", "platformStarted"},
        {ADAPTER, "executionSkipped", "platformSkipped"},
        {ADAPTER, "executionFinished", "platformFinished"},
        {"org/testng/internal/Invoker", "runTestListeners", "testngChanged"},
        {"org/testng/internal/TestListenerHelper", "runTestListeners", "testngChanged"},
        {TESTNG, "onConfigurationSuccess", "testngConfigured"},
        {TESTNG, "onConfigurationFailure", "testngMisconfigured"},
    };

    /** Ant must keep line numbers, and go on after a failure. These methods give a fixed answer. */
    private static final String[][] ANSWERS = {
        {ANT + "Javac", "getDebug", "true"},
        {ANT + "optional/junit/BaseTest", "getHaltonerror", "false"},
        {ANT + "optional/junit/BaseTest", "getHaltonfailure", "false"},
    };

    private final String className;

    private Hooks(String className, ClassVisitor next) {
        super(ASM9, next);
        this.className = className;
    }

    /** A null `method` stands for any. Null if there is none. */
    private static String find(String[][] table, String className, String method) {
        for (String[] row : table) {
            if (row[0].equals(className) && (method == null || row[1].equals(method))) {
                return row[2];
            }
        }
        return null;
    }

    static boolean isHooked(String className) {
        return find(EVENTS, className, null) != null || find(ANSWERS, className, null) != null;
    }

    static byte[] insert(String className, byte[] bytes) {
        ClassReader reader = Transformer.read(bytes);
        ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
        reader.accept(new Hooks(className, writer), 0);
        return Transformer.write(writer, bytes);
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String descriptor, String signature,
                                     String[] exceptions) {
        MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
        String answer = find(ANSWERS, className, name);
        if (answer != null) {
            next.visitCode();
            next.visitInsn(Boolean.parseBoolean(answer) ? ICONST_1 : ICONST_0);
            next.visitInsn(IRETURN);
            next.visitMaxs(0, 0);
            next.visitEnd();
            return null;
        }
        final String event = find(EVENTS, className, name);
        final boolean isStatic = (access & ACC_STATIC) != 0;
        // TestNG's Invoker has two of that name, and the static one does the work.
        if (event == null || (event.equals("testngChanged") && !isStatic)) {
            return next;
        }
        final int arguments = Type.getArgumentTypes(descriptor).length;
        return new MethodVisitor(ASM9, next) {
            @Override
            public void visitCode() {
                super.visitCode();
                for (int i = 0; i <= 2; i++) {
                    if (i > arguments || (i == 0 && isStatic)) {
                        visitInsn(ACONST_NULL);
                    } else {
                        visitVarInsn(ALOAD, isStatic ? i - 1 : i);
                    }
                }
                visitMethodInsn(INVOKESTATIC, "culprit/agent/Events", event,
                                "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)V", false);
            }
        };
    }
}
