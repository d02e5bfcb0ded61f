package culprit.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import culprit.agent.Agent;
import culprit.agent.Request;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** Does culprit's tasks until its socket closes: runs tests, finds mutations, compiles mutants. */
public final class Host {
    private final BlockingQueue<String> folders = new LinkedBlockingQueue<>();
    private ClassPath classPath;
    private Compiler compiler;

    private Host() {}

    /** After a failure it has culprit end it, since a test's security manager may not let it. */
    public static void main(String[] arguments) throws IOException {
        PrintStream messages = System.err;
        OutputStream socket = new FileOutputStream(FileDescriptor.in);
        try {
            new Host().serve(socket);
        } catch (Throwable problem) {
            problem.printStackTrace(messages);
        } finally {
            socket.write('!');
        }
    }

    /** It has a thread of its own, so that the host ends with culprit even if a test hangs. */
    private void listen() {
        try (BufferedReader in = new BufferedReader(
                 new InputStreamReader(new FileInputStream(FileDescriptor.in), UTF_8))) {
            in.lines().forEach(folders::add);
        } catch (IOException closed) {
            closed.printStackTrace();
        } finally {
            Runtime.getRuntime().halt(0);
        }
    }

    private void serve(OutputStream socket) throws IOException, InterruptedException {
        new Thread(this::listen, "culprit").start();
        for (;;) {
            Request request = new Request(new File(folders.take()));
            silence();
            Agent.begin(request);
            String answer = perform(request);
            Agent.end();
            Thread.interrupted(); // as a test may have left it
            if (answer != null) {
                Files.write(new File(request.folder, "answer").toPath(), answer.getBytes(UTF_8));
            }
            socket.write('.');
        }
    }

    private static void silence() {
        OutputStream nowhere = new OutputStream() {
            @Override
            public void write(int ignored) {}

            @Override
            public void write(byte[] ignored, int start, int length) {}
        };
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(new PrintStream(nowhere));
        System.setErr(new PrintStream(nowhere));
    }

    private String perform(Request request) throws IOException {
        if (classPath == null) {
            classPath = new ClassPath(request);
        }
        if (request.setting("task").equals("test")) {
            new TestRun(request, classPath).run();
            return null;
        }
        if (compiler == null) {
            compiler = new Compiler(classPath);
        }
        return request.setting("task").equals("compile") ? compiler.compile(request)
                                                         : compiler.findMutations(request);
    }
}
