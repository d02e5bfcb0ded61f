package culprit.host;

import culprit.agent.Agent;
import culprit.agent.Filters;
import culprit.agent.Request;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;

/** Hands the tests of a request to their frameworks. The agent hears how they end. */
final class TestRun {
    private final Request request;
    private final URLClassLoader loader;

    TestRun(Request request, ClassPath classPath) throws IOException {
        this.request = request;
        loader = classPath.newLoader(request.setting("mutant"));
    }

    void run() throws IOException {
        Map<String, List<String>> groups = new LinkedHashMap<>();
        request.only.forEach((name, wanted) -> {
            String framework = wanted.selector.split(" ")[0];
            String key =
                framework.startsWith("junit") ? framework + " " + classOf(name) : framework;
            groups.computeIfAbsent(key, unused -> new ArrayList<>()).add(name);
        });
        Properties properties = (Properties) System.getProperties().clone();
        Thread.currentThread().setContextClassLoader(loader);
        groups.forEach(this::runGroup);
        Thread.currentThread().setContextClassLoader(ClassLoader.getSystemClassLoader());
        System.setProperties(properties);
        loader.close();
    }

    private static String classOf(String name) {
        return name.split("::")[0];
    }

    private void runGroup(String key, List<String> names) {
        try {
            if (key.equals("platform")) {
                runOnPlatform(names);
            } else if (key.equals("testng")) {
                runInTestng(names);
            } else if (key.startsWith("junit3")) {
                runInJunit3(names);
            } else if (key.startsWith("junit4")) {
                runInJunit4(load(classOf(names.get(0))));
            }
        } catch (InvocationTargetException problem) {
            Agent.failToLoad(classOf(names.get(0)), problem.getCause());
        } catch (ReflectiveOperationException | LinkageError problem) {
            Agent.failToLoad(classOf(names.get(0)), problem);
        }
    }

    private Class<?> load(String name) throws ClassNotFoundException {
        return Class.forName(name, false, loader);
    }

    private Object create(String className) throws ReflectiveOperationException {
        return load(className).getConstructor().newInstance();
    }

    /** Calls the method of a class that takes these arguments. `target` is null if it is static. */
    private Object call(String className, Object target, String name, Object... arguments)
        throws ReflectiveOperationException {
        for (Method method : load(className).getMethods()) {
            Class<?>[] types = method.getParameterTypes();
            boolean fits = method.getName().equals(name) && types.length == arguments.length;
            for (int i = 0; fits && i < types.length; i++) {
                fits = arguments[i] == null || types[i].isInstance(arguments[i]);
            }
            if (fits) {
                return method.invoke(target, arguments);
            }
        }
        throw new NoSuchMethodException(className + "." + name);
    }

    private void runInJunit3(List<String> names) throws ReflectiveOperationException {
        Object result = create("junit.framework.TestResult");
        for (String name : names) {
            Object test = call("junit.framework.TestSuite", null, "createTest", load(classOf(name)),
                               name.substring(name.lastIndexOf(':') + 1));
            call("junit.framework.Test", test, "run", result);
        }
    }

    private void runInJunit4(Class<?> tests) throws ReflectiveOperationException {
        String type = "org.junit.runner.Request";
        Object chosen =
            call(type, call(type, null, "aClass", tests), "filterWith", create(Filters.NAME));
        call("org.junit.runner.Runner", call(type, chosen, "getRunner"), "run",
             create("org.junit.runner.notification.RunNotifier"));
    }

    private void runOnPlatform(List<String> names) throws ReflectiveOperationException {
        List<Object> selectors = new ArrayList<>();
        for (String name : names) {
            selectors.add(call("org.junit.platform.engine.discovery.DiscoverySelectors", null,
                               "selectUniqueId", request.only.get(name).selector.split(" ", 2)[1]));
        }
        String launcher = "org.junit.platform.launcher.";
        String type = launcher + "core.LauncherDiscoveryRequestBuilder";
        Object builder = call(type, call(type, null, "request"), "selectors", selectors);
        call(launcher + "Launcher", call(launcher + "core.LauncherFactory", null, "create"),
             "execute", call(type, builder, "build"),
             Array.newInstance(load(launcher + "TestExecutionListener"), 0));
    }

    private void runInTestng(List<String> names) throws ReflectiveOperationException {
        String methods = names.stream()
                             .map(name -> name.replaceAll("\\[\\d+]$", "").replace("::", "."))
                             .distinct()
                             .collect(Collectors.joining(","));
        String[] arguments = {"-methods", methods,    "-usedefaultlisteners",
                              "false",    "-verbose", "0"};
        call("org.testng.TestNG", null, "privateMain", arguments, null);
    }
}
