package culprit.agent;

import java.util.Collection;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** A JUnit 4 Filter for the tests of the request. It is made here, where JUnit need not be. */
public final class Filters implements Opcodes {
    public static final String NAME = "CulpritFilter";
    private static final String FILTER = "org/junit/runner/manipulation/Filter";

    private Filters() {}

    /** A suite is wanted if any of its tests is, and all that are in a class that is wanted. */
    public static boolean isWanted(Object description) {
        Collection<?> children = (Collection<?>) Events.get(description, "getChildren");
        for (Object child : children) {
            if (isWanted(child)) {
                return true;
            }
        }
        String name = Events.junitName(description);
        return Agent.request().only.containsKey(name)
            || Agent.request().only.containsKey(name.split("::")[0]);
    }

    public static byte[] makeClass() {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V1_8, ACC_PUBLIC, NAME, null, FILTER, null);
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(INVOKESPECIAL, FILTER, "<init>", "()V", false);
        end(code, RETURN);

        code = writer.visitMethod(ACC_PUBLIC, "describe", "()Ljava/lang/String;", null, null);
        code.visitLdcInsn("the wanted tests");
        end(code, ARETURN);

        code = writer.visitMethod(ACC_PUBLIC, "shouldRun", "(Lorg/junit/runner/Description;)Z",
                                  null, null);
        code.visitVarInsn(ALOAD, 1);
        code.visitMethodInsn(INVOKESTATIC, "culprit/agent/Filters", "isWanted",
                             "(Ljava/lang/Object;)Z", false);
        end(code, IRETURN);
        return writer.toByteArray();
    }

    private static void end(MethodVisitor code, int opcode) {
        code.visitInsn(opcode);
        code.visitMaxs(0, 0);
    }
}
