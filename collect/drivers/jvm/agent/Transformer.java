package culprit.agent;

import java.io.File;
import java.lang.instrument.ClassFileTransformer;
import java.net.URISyntaxException;
import java.net.URL;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;

/** Chooses the classes to change as they are loaded: the project's, and some of its tools'. */
final class Transformer implements ClassFileTransformer {
    private static final int VERSION_OFFSET = 6;
    private static volatile ClassLoader projectLoader;

    /** What a host has made of each class, since it loads them again for every mutant. */
    private final Map<String, Result> results = new ConcurrentHashMap<>();

    private static final class Result {
        final String settings;
        final byte[] original;
        final byte[] changed;

        Result(String settings, byte[] original, byte[] changed) {
            this.settings = settings;
            this.original = original;
            this.changed = changed;
        }
    }

    /** The one that last loaded a class of the project, or null. */
    static ClassLoader projectLoader() {
        return projectLoader;
    }

    /** Empty unless the classes come from a file or a folder. */
    static String locationOf(ProtectionDomain domain) {
        boolean hasSource = domain != null && domain.getCodeSource() != null;
        return pathOf(hasSource ? domain.getCodeSource().getLocation() : null);
    }

    static String pathOf(URL url) {
        if (url == null || !url.getProtocol().equals("file")) {
            return "";
        }
        try {
            return new File(url.toURI()).getPath();
        } catch (URISyntaxException | IllegalArgumentException unescaped) {
            return url.getPath();
        }
    }

    /** ASM refuses a version that is newer than itself, though it can read what is in the file. */
    static ClassReader read(byte[] bytes) {
        byte[] copy = bytes.clone();
        if (bytes[VERSION_OFFSET + 1] > Opcodes.V17) {
            copy[VERSION_OFFSET + 1] = (byte) Opcodes.V17;
        }
        return new ClassReader(copy);
    }

    static byte[] write(ClassWriter writer, byte[] original) {
        byte[] bytes = writer.toByteArray();
        bytes[VERSION_OFFSET + 1] = original[VERSION_OFFSET + 1];
        return bytes;
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> redefined,
                            ProtectionDomain domain, byte[] bytes) {
        Request request = Agent.request();
        if (loader == null || name == null || request == null) {
            return null;
        }
        try {
            byte[] probed = request.hasPackageOf(name)
                ? probeIfOwn(request, loader, name, locationOf(domain), bytes)
                : null;
            return Hooks.isHooked(name) ? Hooks.insert(name, probed == null ? bytes : probed)
                                        : probed;
        } catch (RuntimeException problem) {
            Log.warn("cannot add probes to " + name + ", so it is not ranked: " + problem);
            return null;
        }
    }

    /** A tool may use a released jar of the very project that it tests. */
    private byte[] probeIfOwn(Request request, ClassLoader loader, String name, String location,
                              byte[] bytes) {
        if (!location.startsWith(request.setting("copy")) && !new File(location).isDirectory()) {
            return null;
        }
        projectLoader = loader;
        Request.Source source = findSource(request, name, location, bytes);
        if (source == null) {
            return null;
        }
        boolean countsLoops = request.setting("loops") != null;
        boolean passesOver = source.criteria.isEmpty() && !request.skipped.isEmpty();
        if (source.criteria.isEmpty() && !countsLoops && !passesOver) {
            return null;
        }
        String key = name + location;
        String settings = source.criteria + countsLoops + request.setting("trails");
        Result known = results.get(key);
        if (known != null && known.settings.equals(settings)
            && Arrays.equals(known.original, bytes)) {
            return known.changed;
        }
        byte[] changed = probe(new Prober(source, countsLoops, passesOver), bytes);
        if (request.setting("task") != null) {
            results.put(key, new Result(settings, bytes, changed));
        }
        return changed;
    }

    /** Most classes are in the file of their outermost one's name, and need not be read. */
    private static Request.Source findSource(Request request, String name, String location,
                                             byte[] bytes) {
        String outermost = name.substring(name.lastIndexOf('/') + 1).split("\\$")[0];
        Request.Source source = request.findSource(name, outermost + ".java", location);
        if (source != null) {
            return source;
        }
        ClassNode node = new ClassNode();
        read(bytes).accept(node, ClassReader.SKIP_CODE);
        return request.findSource(name, node.sourceFile, location);
    }

    private static byte[] probe(Prober prober, byte[] bytes) {
        for (;;) {
            ClassNode node = new ClassNode();
            ClassReader reader = read(bytes);
            reader.accept(node, 0);
            prober.probe(node);
            ClassWriter writer = new ClassWriter(reader, 0);
            node.accept(writer);
            try {
                return write(writer, bytes);
            } catch (MethodTooLargeException problem) {
                prober.spare(problem);
            }
        }
    }
}
