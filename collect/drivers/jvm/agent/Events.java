package culprit.agent;

import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Turns what each framework reports into cases. Hooks calls the public methods, with the reporter
 * and its first two arguments. The frameworks' classes are out of sight here, hence the reflection.
 *
 * <p>A case is named `package.Class::method`. Its selector says to a host how to run it again.
 */
public final class Events {
    private static final Object TESTNG = new Object();
    private static final int TESTNG_FAILURE = 2;
    private static final int TESTNG_SKIP = 3;
    private static final int TESTNG_STARTED = 16;
    private static final Map<String, Integer> INVOCATIONS = new HashMap<>();

    private Events() {}

    static synchronized void reset() {
        INVOCATIONS.clear();
    }

    /** Null if there is no such getter, or it gives nothing. */
    static Object get(Object owner, String getter) {
        try {
            Method method = owner.getClass().getMethod(getter);
            method.setAccessible(true);
            Object value = method.invoke(owner);
            return value instanceof Optional ? ((Optional<?>) value).orElse(null) : value;
        } catch (ReflectiveOperationException absent) {
            return null;
        }
    }

    /** JUnit 3 and 4 show a test as method(package.Class), and a class by its name alone. */
    public static String junitName(Object test) {
        String shown = test.toString();
        int open = shown.lastIndexOf('(');
        return open < 0 || !shown.endsWith(")")
            ? shown
            : shown.substring(open + 1, shown.length() - 1) + "::" + shown.substring(0, open);
    }

    public static void finished(Object reporter, Object test, Object unused) {
        Cases.end(test);
    }

    public static void junit3Started(Object result, Object test, Object unused) {
        Cases.endDiscovery();
        Cases.begin(result, test, junitName(test), "junit3");
    }

    public static void junit3Failed(Object result, Object test, Object thrown) {
        String name = junitName(test);
        // A decorator such as TestSetup shows itself as its suite, which may have no name.
        name = name.contains("@") ? test.getClass().getName() : name;
        Cases.fail(result, test, name, "junit3", (Throwable) thrown);
    }

    public static void junit4ClassStarted(Object runner, Object notifier, Object unused) {
        Cases.beginClass(String.valueOf(get(get(runner, "getTestClass"), "getName")));
    }

    public static void junit4Started(Object notifier, Object description, Object unused) {
        Cases.begin(notifier, description, junitName(description), "junit4");
    }

    public static void junit4Failed(Object notifier, Object failure, Object unused) {
        Object description = get(failure, "getDescription");
        Cases.fail(notifier, description, junitName(description), "junit4",
                   (Throwable) get(failure, "getException"));
    }

    public static void junit4Aborted(Object notifier, Object failure, Object unused) {
        Cases.skip(get(failure, "getDescription"));
    }

    public static void junit4Ignored(Object notifier, Object description, Object unused) {
        junit4Started(notifier, description, null);
        Cases.skip(description);
        Cases.end(description);
    }

    private static String platformSelector(Object descriptor) {
        return "platform " + get(descriptor, "getUniqueId");
    }

    /** JUnit 4 reports those tests itself, and sooner. */
    private static boolean isVintage(Object descriptor) {
        return platformSelector(descriptor).contains("[engine:junit-vintage]");
    }

    /** Null unless the descriptor is that of a class. */
    private static String platformClass(Object descriptor) {
        Object source = get(descriptor, "getSource");
        boolean isClass = source != null && source.getClass().getName().endsWith(".ClassSource");
        return isClass ? (String) get(source, "getClassName") : null;
    }

    private static String platformName(Object descriptor) {
        String own = String.valueOf(get(descriptor, "getLegacyReportingName")).replace("()", "");
        for (Object at = descriptor; at != null; at = get(at, "getParent")) {
            String className = platformClass(at);
            if (className != null) {
                return at == descriptor && !isTest(at) ? className : className + "::" + own;
            }
        }
        return own;
    }

    private static boolean isTest(Object descriptor) {
        return Boolean.TRUE.equals(get(descriptor, "isTest"));
    }

    public static void platformStarted(Object adapter, Object descriptor, Object unused) {
        if (isVintage(descriptor)) {
            return;
        }
        if (isTest(descriptor)) {
            Cases.begin(adapter, descriptor, platformName(descriptor),
                        platformSelector(descriptor));
        } else if (platformClass(descriptor) != null) {
            Cases.beginClass(platformClass(descriptor));
        }
    }

    public static void platformSkipped(Object adapter, Object descriptor, Object reason) {
        if (!isVintage(descriptor)) {
            Cases.begin(adapter, descriptor, platformName(descriptor),
                        platformSelector(descriptor));
            Cases.skip(descriptor);
            Cases.end(descriptor);
        }
    }

    public static void platformFinished(Object adapter, Object descriptor, Object result) {
        if (isVintage(descriptor)) {
            return;
        }
        String status = String.valueOf(get(result, "getStatus"));
        if (status.equals("FAILED")) {
            Cases.fail(adapter, descriptor, platformName(descriptor), platformSelector(descriptor),
                       (Throwable) get(result, "getThrowable"));
        } else if (status.equals("ABORTED")) {
            Cases.skip(descriptor);
        }
        Cases.end(descriptor);
    }

    private static String testngClass(Object result) {
        return String.valueOf(get(get(result, "getTestClass"), "getName"));
    }

    private static String testngName(Object result) {
        return testngClass(result) + "::" + get(get(result, "getMethod"), "getMethodName");
    }

    /** The text of a parameter may differ from run to run, so invocations are numbered. */
    private static synchronized String numbered(String name, Object[] parameters) {
        if (parameters == null || parameters.length == 0) {
            return name;
        }
        INVOCATIONS.put(name, INVOCATIONS.getOrDefault(name, 0) + 1);
        return name + "[" + INVOCATIONS.get(name) + "]";
    }

    public static void testngChanged(Object none, Object result, Object listeners) {
        Object method = get(result, "getMethod");
        int status = (Integer) get(result, "getStatus");
        if (status == TESTNG_STARTED) {
            String name = numbered(testngName(result), (Object[]) get(result, "getParameters"));
            Cases.begin(TESTNG, method, name, "testng");
            return;
        }
        if (status == TESTNG_FAILURE) {
            Cases.fail(TESTNG, method, testngName(result), "testng",
                       (Throwable) get(result, "getThrowable"));
        } else if (status == TESTNG_SKIP) {
            Cases.skip(method);
        }
        Cases.end(method);
    }

    public static void testngConfigured(Object listener, Object result, Object unused) {
        if (Boolean.TRUE.equals(get(get(result, "getMethod"), "isBeforeClassConfiguration"))) {
            Cases.endSetup(testngClass(result));
        }
    }

    public static void testngMisconfigured(Object listener, Object result, Object unused) {
        Cases.fail(TESTNG, result, testngName(result), "testng",
                   (Throwable) get(result, "getThrowable"));
    }
}
