import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.JarFile;

/**
 * Compares a tree with real class loaders: EveryClass TREE JARS ORDER PARENT CHILD
 * It takes the name of each class in JARS, for any Java. It prints those that differ, and the count.
 */
public class EveryClass {
  public static void main(String[] args) throws Exception {
    Set<String> names = new TreeSet<>();
    for (String path : args[1].split(":")) {
      try (JarFile jar = new JarFile(path)) {
        jar.stream().map(entry -> entry.getName().replaceFirst("^META-INF/versions/\\d+/", ""))
            .filter(name -> name.endsWith(".class") && !name.equals("module-info.class")).forEach(names::add);
      }
    }
    ClassLoader chain = RealChain.build(args[2], "", Arrays.asList(args).subList(3, args.length));
    names.parallelStream().filter(name -> !same(chain, Path.of(args[0], name), name)).forEach(System.out::println);
    System.out.println(names.size());
  }

  static boolean same(ClassLoader chain, Path file, String name) {
    if (ClassLoader.getPlatformClassLoader().getResource(name) != null) {
      return true; // the JDK's own copy wins, whatever the class path
    }
    try (InputStream real = chain.getResourceAsStream(name)) {
      return real == null ? Files.notExists(file) : Arrays.equals(real.readAllBytes(), Files.readAllBytes(file));
    } catch (Exception e) {
      return false;
    }
  }
}
