import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/**
 * Makes the two jars when culprit is built: Packer CLASSES FOLDER ASM_JAR...
 *
 * <p>The agent is on the boot class path, where its ASM would hide a project's own. So that gets
 * another name. It has the same length, and so the class files need no other change.
 */
public final class Packer {
    private static final String ASM = "org/objectweb/asm";
    private static final String SHADED = "culprit/shade/asm";
    private static final String MANIFEST =
        "Manifest-Version: 1.0\nPremain-Class: culprit.agent.Agent\nBoot-Class-Path: agent.jar\n";

    private Packer() {}

    public static void main(String[] arguments) throws IOException {
        Map<String, byte[]> agent = readClasses(arguments[0], "culprit/agent/");
        agent.put("META-INF/MANIFEST.MF", MANIFEST.getBytes(ISO_8859_1));
        for (String jar : Arrays.copyOfRange(arguments, 2, arguments.length)) {
            addAsm(agent, jar);
        }
        write(new File(arguments[1], "agent.jar"), agent);
        write(new File(arguments[1], "host.jar"), readClasses(arguments[0], "culprit/host/"));
    }

    private static Map<String, byte[]> readClasses(String root, String folder) throws IOException {
        Map<String, byte[]> files = new TreeMap<>();
        for (File file : new File(root, folder).listFiles()) {
            files.put(folder + file.getName(), Files.readAllBytes(file.toPath()));
        }
        return files;
    }

    private static void addAsm(Map<String, byte[]> files, String path) throws IOException {
        try (ZipFile jar = new ZipFile(path)) {
            for (ZipEntry entry : Collections.list(jar.entries())) {
                if (!entry.getName().startsWith(ASM) || entry.isDirectory()) {
                    continue;
                }
                ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                InputStream in = jar.getInputStream(entry);
                for (int next = in.read(); next >= 0; next = in.read()) {
                    bytes.write(next);
                }
                files.put(entry.getName(), bytes.toByteArray());
            }
        }
    }

    /** Without compression, since every JVM of a test command reads it. */
    private static void write(File path, Map<String, byte[]> files) throws IOException {
        try (ZipOutputStream jar = new ZipOutputStream(new FileOutputStream(path))) {
            for (Map.Entry<String, byte[]> file : files.entrySet()) {
                byte[] bytes = new String(file.getValue(), ISO_8859_1)
                                   .replace(ASM, SHADED)
                                   .getBytes(ISO_8859_1);
                CRC32 checksum = new CRC32();
                checksum.update(bytes);
                ZipEntry entry = new ZipEntry(file.getKey().replace(ASM, SHADED));
                entry.setMethod(ZipEntry.STORED);
                entry.setSize(bytes.length);
                entry.setCrc(checksum.getValue());
                entry.setTime(0);
                jar.putNextEntry(entry);
                jar.write(bytes);
            }
        }
    }
}
