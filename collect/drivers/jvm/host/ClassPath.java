package culprit.host;

import culprit.agent.Filters;
import culprit.agent.Request;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.security.CodeSource;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipFile;

/**
 * The tests' class path, in two parts. Libraries are loaded once. The project's own classes are
 * loaded again for each task, which also clears their static state.
 */
final class ClassPath {
    private static final String[] PERMISSIONS = {
        "java.security.Permission", "java.io.FilePermission", "java.lang.RuntimePermission",
        "java.util.PropertyPermission", "java.lang.String"};

    final List<File> entries = new ArrayList<>();
    private final List<URL> own = new ArrayList<>();
    private final ClassLoader libraries;

    ClassPath(Request request) throws IOException {
        List<URL> others = new ArrayList<>();
        for (String path : request.all("place").get(0)[3].split(File.pathSeparator)) {
            File entry = new File(path);
            entries.add(entry);
            (isOwn(entry, request) ? own : others).add(entry.toURI().toURL());
        }
        libraries = new URLClassLoader(others.toArray(new URL[0]),
                                       ClassLoader.getSystemClassLoader().getParent());
    }

    private static boolean isOwn(File entry, Request request) throws IOException {
        if (!entry.isFile() || !entry.getPath().startsWith(request.setting("copy"))) {
            return entry.isDirectory();
        }
        try (ZipFile jar = new ZipFile(entry)) {
            return jar.stream().anyMatch(
                file -> file.getName().endsWith(".class") && request.hasPackageOf(file.getName()));
        }
    }

    /** `mutant` is the folder of classes that replace the project's, or null. */
    URLClassLoader newLoader(String mutant) throws IOException {
        URLClassLoader loader = new ProjectLoader(mutant);
        // A test's security policy may name these. If it had to load them, that would ask it again.
        try {
            for (String name : PERMISSIONS) {
                Class.forName(name, false, loader);
            }
        } catch (ClassNotFoundException removed) {
            throw new IOException(removed);
        }
        return loader;
    }

    private final class ProjectLoader extends URLClassLoader {
        private final String mutant;

        ProjectLoader(String mutant) {
            super(own.toArray(new URL[0]), libraries);
            this.mutant = mutant;
        }

        /** The project comes first, since a library may bring another release of it along. */
        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolves)
            throws ClassNotFoundException {
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) {
                return loaded;
            }
            if (name.equals(Filters.NAME)) {
                byte[] bytes = Filters.makeClass();
                return defineClass(name, bytes, 0, bytes.length);
            }
            String path = name.replace('.', '/') + ".class";
            URL original = name.startsWith("java.") ? null : findResource(path);
            if (mutant != null && new File(mutant, path).exists()) {
                return defineMutant(name, new File(mutant, path), original);
            }
            return original == null ? getParent().loadClass(name) : findClass(name);
        }

        /** It seems to come from where the original does, which tells its module. */
        private Class<?> defineMutant(String name, File file, URL original)
            throws ClassNotFoundException {
            URL location = own.get(0);
            for (URL entry : own) {
                if (original != null && original.toString().contains(entry.toString())) {
                    location = entry;
                }
            }
            try {
                byte[] bytes = Files.readAllBytes(file.toPath());
                return defineClass(name, bytes, 0, bytes.length,
                                   new CodeSource(location, (Certificate[]) null));
            } catch (IOException problem) {
                throw new ClassNotFoundException(name, problem);
            }
        }
    }
}
