import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * Asks Probe's questions of real class loaders: RealChain ORDER PROTECT PARENT... CHILD -- QUESTION...
 * A child that comes first is Spark's, or Flink's if there are prefixes to protect.
 */
public class RealChain {
  public static void main(String[] args) throws Exception {
    List<String> all = Arrays.asList(args);
    int end = all.indexOf("--");
    Probe.ask(build(args[0], args[1], all.subList(2, end)), all.subList(end + 1, args.length));
  }

  static ClassLoader build(String order, String protect, List<String> classPaths) throws Exception {
    ClassLoader parent = ClassLoader.getPlatformClassLoader();
    for (String classPath : classPaths.subList(0, classPaths.size() - 1)) {
      parent = new URLClassLoader(urls(classPath), parent);
    }
    URL[] child = urls(classPaths.get(classPaths.size() - 1));
    if (order.equals("parent-first")) {
      return new URLClassLoader(child, parent);
    }
    if (protect.isEmpty()) {
      return (ClassLoader) Class.forName("org.apache.spark.util.ChildFirstURLClassLoader")
          .getConstructor(URL[].class, ClassLoader.class).newInstance(child, parent);
    }
    return (ClassLoader) Class.forName("org.apache.flink.util.ChildFirstClassLoader")
        .getConstructor(URL[].class, ClassLoader.class, String[].class, Consumer.class)
        .newInstance(child, parent, (protect + ",java.").split(","), (Consumer<Throwable>) e -> {});
  }

  /** Resolves links, as the launcher does for -cp. */
  static URL[] urls(String classPath) throws Exception {
    List<URL> urls = new ArrayList<>();
    for (String path : classPath.split(":")) {
      if (!path.isEmpty()) {
        urls.add(new File(path).getCanonicalFile().toURI().toURL());
      }
    }
    return urls.toArray(new URL[0]);
  }
}
